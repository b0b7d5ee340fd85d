// SPDX-License-Identifier: GPL-2.0-only
/* Copies of some of a recording's records, by time, to merge with an ordered scan. One thread. */
#pragma once

#include "util/sample/recording.h"

struct record_queue_entry {
	uint64_t time_ns; /* 0 if it has none; ties keep the file's order */
	size_t offset; /* in record_queue.bytes */
};

struct record_queue {
	struct buffer bytes;
	ARRAY(struct record_queue_entry) list;
	size_t taken;
	bool swapped;
};

/* @wanted may change the record's time. */
typedef bool record_choice(const void *context, const struct record *record, uint64_t *time_ns);

/* Samples are never offered. */
bool record_queue_load(struct record_queue *queue, const struct recording *recording,
		       record_choice *wanted, const void *context, struct error *err);

static inline bool record_queue_is_due(const struct record_queue *queue, uint64_t time_ns)
{
	return queue->taken < queue->list.count &&
	       queue->list.items[queue->taken].time_ns <= time_ns;
}

/* The next record, which must be due. It lasts until fini. */
struct record record_queue_take(struct record_queue *queue);

void record_queue_fini(struct record_queue *queue);

/* Cuts the trailer off a kernel record other than a sample. Returns its event, or else NULL. */
const struct event *record_split(const struct events *events, struct record *record,
				 struct record_trailer *trailer);
