// SPDX-License-Identifier: GPL-2.0-only
/* What /proc says of running processes, and the records that the kernel would have written. */
#pragma once

#include "util/base/buffer.h"
#include "util/base/id_set.h"
#include "util/perfdata/events.h"
#include "util/perfdata/write/encode_side_band.h"

struct task_status {
	char name[16];
	bool is_zombie;
	int32_t pid, parent_pid;
	int32_t tracer; /* or 0 */
	uint32_t uid;
	uint64_t pending_signals, ignored_signals, caught_signals; /* see signal_bit() */
	uint64_t context_switches;
};

static inline uint64_t signal_bit(int number)
{
	return UINT64_C(1) << (number - 1);
}

/* False if there is no thread @tid. */
bool task_status_read(struct task_status *status, int32_t tid);

/* Adds the tids of its threads. */
void process_threads(struct id_set *tids, int32_t pid);

/* Adds to @pids all their descendants that this user may sample, except our own process's tree. */
void process_add_descendants(struct id_set *pids);

typedef void mapping_visitor(void *context, const struct mapped_range *range);

/* By address, as its thread @tid sees them. False if that shows none. */
bool process_visit_mappings(int32_t pid, int32_t tid, mapping_visitor *visit, void *context);

/* Appends the names of its threads and its mappings, at time 0, as from the event @tracking. */
void process_describe(struct buffer *out, const struct event *tracking, int32_t pid);
