// SPDX-License-Identifier: GPL-2.0-only
/* Keeps the ledger of tracked programs, on its own thread so that they seldom wait for room. */
#pragma once

#include <pthread.h>

#include "util/heap/ledger.h"
#include "util/record/heap/hot_callers.h"
#include "util/record/heap/inbox.h"

enum {
	REORDER_SLOTS = 64,
	REORDER_NS = 2000, /* the most that a stamp is early: several cache misses */
};

/*
 * A processor may read its time stamp counter ahead of earlier instructions, so an event can get an
 * earlier stamp than the one on another CPU that it depends on. "free A, malloc A" then arrives as
 * "malloc A, free A", which would end the new block. The first of the two gives itself away, since
 * it allocates an address that is live; it is kept here, so that the second can be skipped.
 */
struct reordering {
	uint64_t until_ns; /* no later event was overtaken */
	struct inbox_event out_of_order[REORDER_SLOTS];
};

struct tracked_image {
	uint64_t key; /* the trackers' number for it */
	uint32_t number; /* the ledger's */
	int32_t pid;
	bool exited;
};

/* Zeroed, then open its inbox. */
struct collector {
	struct inbox inbox;
	struct reordering reordering;
	struct ledger ledger;
	struct hot_callers callers;
	struct hash_table images;
	pthread_t thread;
	bool started;
	atomic_bool stopping;
};

/* Does nothing if it runs already. */
bool collector_start(struct collector *collector, struct error *err);

/* Takes in the last events and fills @table, whose times are those of channel_now_ns(). */
void collector_finish(struct collector *collector, struct block_table *table);

/* The same for a file that another follows: see ledger_end_part(). Start it again afterwards. */
void collector_end_part(struct collector *collector, struct block_table *table,
			uint64_t next_from_ns);

void collector_fini(struct collector *collector);
