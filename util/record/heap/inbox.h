// SPDX-License-Identifier: GPL-2.0-only
/*
 * The recorder's end of the channel. The tracked programs can write anything there, so nothing in
 * it is trusted to be in range. One thread, except for inbox_wake().
 */
#pragma once

#include "util/base/error.h"
#include "util/record/heap/channel.h"
#include "util/record/heap/tick_clock.h"

struct inbox {
	struct channel *channel; /* NULL until opened */
	char address[48]; /* the value for CHANNEL_VARIABLE */
	uint32_t ring_count;
	struct ring_reader *readers;
	struct tick_clock clock;
	uint32_t doorbell; /* as it was before the last drain */
};

/* The memory goes away with its last user, however that ends. */
bool inbox_open(struct inbox *inbox, struct error *err);

enum {
	INBOX_BATCH = 128
};

struct inbox_event {
	struct heap_event event;
	const struct channel_ring *ring;
	const uint64_t *returns; /* in the ring */
};

typedef void inbox_taker(void *context, const struct inbox_event *events, size_t count);

/* Hands over the events up to now, in the order of time. */
void inbox_drain(struct inbox *inbox, inbox_taker *take, void *context);

/* Returns when a ring fills, at inbox_wake(), or after some milliseconds. */
void inbox_wait(const struct inbox *inbox);
void inbox_wake(const struct inbox *inbox);

/* Tells the trackers to stop unwinding at @caller. */
void inbox_accept_caller(struct inbox *inbox, uint32_t image, uint64_t caller);

/* Trackers that outlive it go quiet. */
void inbox_fini(struct inbox *inbox);
