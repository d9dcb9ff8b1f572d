//! Stands in for a compiler: it writes to stderr in pieces, as LLVM's streams do.
//! `tests/cli/stacks.rs` builds it. Its last argument says what to do.

use std::os::fd::AsRawFd;
use std::sync::Barrier;
use std::{env, fs, process, thread};

unsafe extern "C" {
    fn write(file: i32, bytes: *const u8, count: usize) -> isize;
    fn dup2(old: i32, new: i32) -> i32;
    fn signal(number: i32, handler: usize) -> usize;
}

const SIGINT: i32 = 2;
const SIG_DFL: usize = 0;

#[inline(never)]
fn print(text: &str) {
    // SAFETY: the bytes are those of a string.
    assert_eq!(unsafe { write(2, text.as_ptr(), text.len()) }, text.len() as isize);
}

/// The barrier makes sure that the other thread writes into each line.
#[inline(never)]
fn count_apples(turn: &Barrier) {
    for number in 0..100 {
        print("apple ");
        turn.wait();
        print(&format!("{number}\n"));
    }
}

#[inline(never)]
fn count_pears(turn: &Barrier) {
    for number in 0..100 {
        print("pear ");
        turn.wait();
        print(&format!("{number}\n"));
    }
}

#[inline(never)]
fn greet() {
    print("hello ");
    print("there\n");
}

fn main() {
    let task = env::args().next_back().unwrap();
    if task == "--version" {
        return;
    }
    greet();
    match &*task {
        "threads" => {
            let turn = Barrier::new(2);
            thread::scope(|scope| {
                scope.spawn(|| count_apples(&turn));
                scope.spawn(|| count_pears(&turn));
            });
        }
        "child" => {
            process::Command::new(env::current_exe().unwrap()).arg("long").status().unwrap();
        }
        "long" => print(&format!("{}\n\nafter a blank line\n", "x".repeat(10_000))),
        "addresses" => print(&format!("{:p} {:p}\n", &task, task.as_ptr())),
        "crash" => {
            print("half a li");
            process::abort();
        }
        "hang" => {
            // Tests that run as a shell's background job inherit an ignored SIGINT.
            // SAFETY: the default action runs no code of this program.
            unsafe { signal(SIGINT, SIG_DFL) };
            println!("hanging");
            loop {
                thread::park();
            }
        }
        "redirect" => {
            let file = fs::File::create("own.txt").unwrap();
            // SAFETY: both descriptors are open.
            unsafe { dup2(file.as_raw_fd(), 2) };
        }
        _ => {}
    }
    print("the end\n");
    println!("result");
    process::exit(3);
}
