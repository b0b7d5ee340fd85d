// SPDX-License-Identifier: GPL-2.0-only
/* Keeps the ledger of tracked programs, on its own thread so that they seldom wait for room. */
#pragma once

#include <pthread.h>

#include "util/heap/ledger.h"
#include "util/record/heap/crossings.h"
#include "util/record/heap/hot_callers.h"
#include "util/record/heap/inbox.h"

struct tracked_image {
	uint64_t key; /* the trackers' number for it */
	uint32_t number; /* the ledger's */
	int32_t pid;
	bool dead;
};

/* Zeroed, then open its inbox. */
struct collector {
	struct inbox inbox;
	struct crossings crossings;
	struct ledger ledger;
	struct hot_callers callers;
	struct hash_table images;
	pthread_t thread;
	bool started;
	atomic_bool stopping;
};

bool collector_start(struct collector *collector, struct error *err);

/* Takes in the last events and fills @table, whose times are those of channel_now_ns(). */
void collector_finish(struct collector *collector, struct block_table *table);

void collector_fini(struct collector *collector);
