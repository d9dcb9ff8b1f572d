//! Counts on an unchecked addition to overflow.

#[unsafe(no_mangle)]
pub fn grows(value: i32) -> bool {
    let next = unsafe { value.unchecked_add(1) };
    next > value
}
