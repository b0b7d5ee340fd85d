// SPDX-License-Identifier: GPL-2.0-only
// For the benchmark: does little but build strings, each through several frames of the library.

use std::collections::HashMap;

fn main() {
    let mut labels = HashMap::new();
    for number in 0..3_000_000u64 {
        labels.insert(number % 40_000, format!("item {}", number));
    }
    println!("{}", labels.len());
}
