// SPDX-License-Identifier: GPL-2.0-only
// The accesses are in sync.RWMutex, which is called, and in sync.Mutex, inlined into that.
package main

import "sync"

var shared struct {
	lock sync.RWMutex
	_    [128]byte
}

func count() {
	shared.lock.Lock()   // own: main.count
	shared.lock.Unlock() // own: main.count
}

func main() {
	for i := 0; i < 15000000; i++ {
		count()
	}
}
