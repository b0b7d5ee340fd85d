// SPDX-License-Identifier: GPL-2.0-only
// Rust's enums and vectors. main() prints where the fields really lie.
use std::sync::atomic::{AtomicU64, Ordering::SeqCst};

pub struct Stats {
    hits: AtomicU64,
    misses: AtomicU64,
}

pub enum State {
    Idle,
    Busy { started: AtomicU64, done: AtomicU64 },
    Failed(AtomicU64),
}

pub struct Table {
    counts: Vec<AtomicU64>,
    stats: Vec<Stats>,
}

#[no_mangle]
pub static STATE: State = State::Busy { started: AtomicU64::new(1), done: AtomicU64::new(2) };
#[no_mangle]
pub static MAYBE: Option<Stats> = Some(Stats { hits: AtomicU64::new(1), misses: AtomicU64::new(2) });

#[no_mangle]
#[inline(never)]
pub fn by_numbers(table: &Table, index: usize) {
    table.counts[index].fetch_add(1, SeqCst);
}

#[no_mangle]
#[inline(never)]
pub fn by_structs(table: &Table, index: usize) {
    table.stats[index].hits.fetch_add(1, SeqCst);
}

fn show<T>(name: &str, whole: &T, part: &AtomicU64) {
    println!("{} {}", name, part as *const _ as usize - whole as *const T as usize);
}

fn main() {
    if let (State::Busy { done, .. }, Some(stats)) = (&STATE, &MAYBE) {
        show("done", &STATE, done);
        show("misses", &MAYBE, &stats.misses);
    }
    let functions = [by_numbers as *const u8, by_structs as *const u8];
    eprintln!("{:?} {:p} {:p}", functions, &STATE, &MAYBE);
}
