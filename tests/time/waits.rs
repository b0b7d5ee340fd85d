// SPDX-License-Identifier: GPL-2.0-only
// waits mutex|read|write: query() waits for a lock of the standard library, while others idle.
use std::sync::{mpsc, Condvar, Mutex, RwLock};
use std::thread::{sleep, spawn};
use std::time::Duration;

static ROWS: Mutex<u64> = Mutex::new(0);
static INDEX: RwLock<u64> = RwLock::new(0);

fn pause(milliseconds: u64) {
    sleep(Duration::from_millis(milliseconds));
}

#[inline(never)]
fn flush(kind: &str) {
    let _rows = (kind == "mutex").then(|| ROWS.lock());
    let _index = (kind != "mutex").then(|| INDEX.write());
    pause(50);
}

#[inline(never)]
fn query(kind: &str) -> u64 {
    match kind {
        "mutex" => *ROWS.lock().unwrap(),
        "read" => *INDEX.read().unwrap(),
        _ => *INDEX.write().unwrap(),
    }
}

fn main() {
    let kind: &'static str = Box::leak(std::env::args().nth(1).unwrap().into_boxed_str());
    let (_sender, receiver) = mpsc::channel::<()>();

    spawn(move || loop {
        flush(kind);
        pause(2);
    });
    spawn(move || loop {
        pause(1 + query(kind));
    });
    spawn(move || receiver.recv());
    spawn(|| {
        // After two notifications it waits for the value 2, as a mutex does.
        let (mutex, work_came) = (Mutex::new(()), Condvar::new());
        work_came.notify_one();
        work_came.notify_one();
        drop(work_came.wait(mutex.lock().unwrap()));
    });
    pause(1000);
}
