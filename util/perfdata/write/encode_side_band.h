// SPDX-License-Identifier: GPL-2.0-only
/*
 * Appends the records that describe tasks, mappings and traces. @attr is the event that they are
 * said to come from, and selects the parts of @who that the trailer gets.
 */
#pragma once

#include "util/perfdata/features.h"
#include "util/perfdata/write/encode.h"

/* Names who->tid of who->pid. @misc is 0 or PERF_RECORD_MISC_COMM_EXEC. */
void encode_comm(struct buffer *out, const struct perf_event_attr *attr,
		 const struct record_trailer *who, uint16_t misc, const char *name);

struct task_change {
	uint32_t type; /* PERF_RECORD_FORK or PERF_RECORD_EXIT */
	uint16_t misc;
	int32_t parent_pid, parent_tid;
};

/* The start or end of who->tid. */
void encode_task_change(struct buffer *out, const struct perf_event_attr *attr,
			const struct record_trailer *who, const struct task_change *change);

struct mapped_range {
	uint16_t cpu_mode; /* PERF_RECORD_MISC_USER or PERF_RECORD_MISC_KERNEL */
	uint64_t start, size, file_offset;
	uint32_t major, minor;
	uint64_t inode;
	struct build_id build_id; /* if it has a size, it is written in place of the three above */
	uint32_t prot, flags; /* as for mmap() */
	const char *path;
};

void encode_mmap2(struct buffer *out, const struct perf_event_attr *attr,
		  const struct record_trailer *who, const struct mapped_range *range);

/* The long form. */
void encode_time_conv(struct buffer *out, const struct perf_event_mmap_page *page);

void encode_auxtrace_info(struct buffer *out, uint32_t kind, const uint64_t *words, size_t count);

void encode_finished_round(struct buffer *out);
