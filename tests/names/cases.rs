// SPDX-License-Identifier: GPL-2.0-only
// One access of each kind that Rust adds. The output is that of cases.h.
use std::sync::atomic::{AtomicU32, AtomicU64, Ordering::SeqCst};
use std::sync::Arc;

#[derive(Default)]
struct Stats {
    errors: AtomicU32,
    hits: AtomicU64,
    pair: (AtomicU64, AtomicU64),
}

const EMPTY: Stats = Stats {
    errors: AtomicU32::new(0),
    hits: AtomicU64::new(0),
    pair: (AtomicU64::new(0), AtomicU64::new(0)),
};
static ALL: [Stats; 4] = [EMPTY; 4];

extern "C" {
    fn clock() -> std::os::raw::c_long;
}

macro_rules! touch {
    ($place:expr, $kind:expr, $name:expr) => {
        println!("{:p}\t{}\t{}", &$place, $kind, $name);
        let end = unsafe { clock() } + 30_000;
        while unsafe { clock() } < end {
            for _ in 0..20_000 {
                $place.fetch_add(1, SeqCst);
            }
        }
    };
}

#[inline(never)]
fn through_reference(stats: &Stats, name: &str) {
    touch!(stats.hits, "heap", name);
}

fn main() {
    let boxed = Box::new(Stats::default());
    let shared = Arc::new(Stats::default());
    let mut many = Vec::with_capacity(4);

    many.resize_with(4, Stats::default);
    touch!(ALL[2].errors, "global", "cases::ALL[2].errors");
    touch!(ALL[0].pair.1, "global", "cases::ALL[0].pair.1");
    through_reference(&boxed, "Stats.hits");
    through_reference(&shared, "Stats.hits");
    through_reference(&many[3], "Stats[3].hits");
}
