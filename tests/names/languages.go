// SPDX-License-Identifier: GPL-2.0-only
// Each way in which Go reaches data.
package main

import (
	"sync"
	"sync/atomic"
)

type shard struct {
	lock   sync.RWMutex
	hits   atomic.Uint64
	misses uint64
}

type table struct {
	shards []shard
	counts []uint64
}

var fixed [4]shard
var kept func()

//go:noinline
func byPointer(s *shard) { atomic.AddUint64(&s.misses, 1) }

//go:noinline
func bySlice(t *table, i int) { t.shards[i].hits.Add(1) }

//go:noinline
func bySliceOfNumbers(t *table, i int) { atomic.AddUint64(&t.counts[i], 1) }

//go:noinline
func byParameter(slots []uint64, i int) { atomic.AddUint64(&slots[i], 1) }

func main() {
	var ticks uint64
	t := &table{fixed[:], make([]uint64, 4)}
	kept = func() { atomic.AddUint64(&ticks, 1) }
	byPointer(&fixed[1])
	bySlice(t, 1)
	bySliceOfNumbers(t, 1)
	byParameter(t.counts, 1)
}
