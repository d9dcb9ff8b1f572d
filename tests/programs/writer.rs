//! Stands in for a compiler that the hook takes for LLVM. `tests/cli/run_hook.rs` builds it. Its
//! last argument says what to do.

use std::ffi::{c_char, c_void};
use std::os::fd::AsRawFd;
use std::sync::atomic::{AtomicU64, Ordering::SeqCst};
use std::{env, fs, hint, process, thread, time::Duration};

unsafe extern "C" {
    static stderr: *mut c_void;
    fn write(file: i32, bytes: *const u8, count: usize) -> isize;
    fn fputs(text: *const c_char, stream: *mut c_void) -> i32;
    fn mmap(at: usize, bytes: usize, access: i32, flags: i32, file: i32, offset: i64) -> usize;
    safe fn dup2(old: i32, new: i32) -> i32;
    safe fn fork() -> i32;
    safe fn kill(process: i32, signal: i32) -> i32;
    safe fn waitpid(process: i32, status: &mut i32, flags: i32) -> i32;
    safe fn signal(signal: i32, handler: Option<extern "C" fn(i32)>) -> usize;
    safe fn ualarm(first_microseconds: u32, next_microseconds: u32) -> u32;
}

const SIGKILL: i32 = 9;
const SIGSEGV: i32 = 11;
const SIGALRM: i32 = 14;

fn print(text: &str) {
    // SAFETY: the bytes are those of a string.
    assert_eq!(unsafe { write(2, text.as_ptr(), text.len()) }, text.len() as isize);
}

fn print_with_stdio() {
    // SAFETY: the text ends in a zero byte.
    unsafe { fputs(c"<stdio>".as_ptr(), stderr) };
}

/// Has C's stdio, a thread and a child write into the middle of its lines.
fn mix() {
    for number in 0..3000 {
        print("a ");
        print_with_stdio();
        print(" b ");
        if number % 100 == 0 {
            thread::spawn(|| (print("thread"), print_with_stdio())).join().unwrap();
            process::Command::new("sh").args(["-c", "printf child >&2"]).status().unwrap();
        }
        // Now and then this is more than the ring holds.
        print(&"x".repeat(if number % 1000 == 999 { 2_500_000 } else { number }));
        print("\n");
    }
    print("half a li");
    print_with_stdio();
    print("ne");
}

/// Kills children that write letters, and prints for each how many of its writes had returned.
fn kill_writers(seed: u64) {
    // SAFETY: this is a new page of zeros, which children share.
    let returned = unsafe { &*(mmap(0, 4096, 3, 0x21, -1, 0) as *const AtomicU64) };
    signal(SIGSEGV, None);
    for round in 0..25 {
        returned.store(0, SeqCst);
        let child = fork();
        while child == 0 {
            print(["a", "b", "c"][returned.load(SeqCst) as usize % 3]);
            returned.fetch_add(1, SeqCst);
        }
        let moment = (seed * 25 + round).wrapping_mul(0x9e37_79b9_7f4a_7c15) >> 55;
        while returned.load(SeqCst) == 0 {
            thread::sleep(Duration::from_micros(moment));
        }
        kill(child, if round % 2 == 0 { SIGKILL } else { SIGSEGV });
        waitpid(child, &mut 0, 0);
        print("\n");
        println!("{}", returned.load(SeqCst));
    }
}

extern "C" fn tick(_signal: i32) {
    print("tick\n");
}

fn main() {
    hint::black_box("IO failure on output stream");
    match &*env::args().next_back().unwrap() {
        "--version" => {}
        "mix" => mix(),
        "calls" => {
            (0..20_000).for_each(|_| print("piece "));
            print!("{}", fs::read_to_string("/proc/self/io").unwrap());
        }
        "redirect" => {
            let file = fs::File::create("own.txt").unwrap();
            print("before");
            dup2(file.as_raw_fd(), 2);
            print("after");
        }
        "hang" => {
            print("the last words");
            std::io::stdin().lines().for_each(drop);
        }
        "handler" => {
            signal(SIGALRM, Some(tick));
            ualarm(2000, 2000);
            (0..3000).for_each(|_| print("work\n"));
        }
        seed => kill_writers(seed.parse().unwrap()),
    }
}
