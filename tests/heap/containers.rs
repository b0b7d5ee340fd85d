// SPDX-License-Identifier: GPL-2.0-only
// As blocks.c, for Rust.

extern "C" {
    fn clock_gettime(clock: i32, now: *mut [i64; 2]) -> i32;
}

const CLOCK_MONOTONIC_RAW: i32 = 4;

#[track_caller]
fn expect(size: usize, block: *const u64) {
    let mut now = [0; 2];
    unsafe { clock_gettime(CLOCK_MONOTONIC_RAW, &mut now) };
    let time = now[0] * 1_000_000_000 + now[1];
    let line = std::panic::Location::caller().line();
    println!("{} {:x} {} malloc {} {}", std::process::id(), block as usize, time, size, line);
}

fn main() {
    for _ in 0..100 {
        let block = vec![1u64; 3];
        // Keeps the allocation; Debian 12's Rust has no black_box.
        unsafe { std::ptr::read_volatile(&block.as_ptr()) };
        std::thread::sleep(std::time::Duration::from_micros(300));
    }
    expect(8, &*Box::new(1u64));
    expect(40, vec![1u64; 5].as_ptr());
    expect(56, (0..7u64).collect::<Vec<_>>().as_ptr());
}
