// SPDX-License-Identifier: GPL-2.0-only
// The accesses are in Mutex, several frames deep in the standard library.
use std::sync::Mutex;
use std::time::Instant;

#[repr(align(128))]
struct Tally(Mutex<()>);

#[export_name = "shared"]
static SHARED: Tally = Tally(Mutex::new(()));

fn count() {
    drop(SHARED.0.lock()); // own: locks::count
}

fn main() {
    let start = Instant::now();
    let mut rounds = 0;
    while rounds < 10 || start.elapsed().as_millis() < 400 {
        for _ in 0..100_000 {
            count();
        }
        rounds += 1;
    }
}
