//! Sixteen bytes at a time, for the few loops that see every byte of a log.

pub use wide::u8x16 as Lanes;

pub const LANES: usize = 16;

#[inline]
pub fn load(bytes: &[u8]) -> Lanes {
    Lanes::new(*bytes.first_chunk().expect("the caller leaves room"))
}

/// A bit for each lane that holds `byte`.
#[inline]
pub fn holding(lanes: Lanes, byte: u8) -> u32 {
    lanes.cmp_eq(Lanes::splat(byte)).move_mask() as u32
}
