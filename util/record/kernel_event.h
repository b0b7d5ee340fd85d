// SPDX-License-Identifier: GPL-2.0-only
/* One descriptor from perf_event_open() and its ring buffer: all that we use of libperf. */
#pragma once

#include <linux/perf_event.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

struct kernel_event;

struct event_place {
	int32_t tid; /* -1 for whatever runs on the CPU */
	int32_t cpu; /* -1 for wherever the thread runs */
	const struct kernel_event *leader; /* or NULL */
	int cgroup_fd; /* 0 for none */
};

/* What can fail here returns NULL or false and sets errno. */
struct kernel_event *kernel_event_open(const struct perf_event_attr *attr,
				       const struct event_place *place);
/* Unmaps too. NULL is allowed. */
void kernel_event_close(struct kernel_event *event);

int kernel_event_fd(const struct kernel_event *event);
bool kernel_event_id(const struct kernel_event *event, uint64_t *id);
bool kernel_event_enable(struct kernel_event *event);
bool kernel_event_disable(struct kernel_event *event);
/* Enables the event until it has overflowed @times. */
bool kernel_event_refresh(struct kernel_event *event, int times);

/* Each is 0 unless the attr's read_format asks for it. Inherited events are included. */
struct event_totals {
	uint64_t running_ns;
	uint64_t lost; /* records that found the ring full */
};

bool kernel_event_totals(struct kernel_event *event, struct event_totals *totals);

/* Gives the event a ring of @pages, a power of two. */
bool kernel_event_map(struct kernel_event *event, size_t pages);
/* Sends its records to the ring of @owner, which is on the same CPU or else the same thread. */
bool kernel_event_redirect(struct kernel_event *event, const struct kernel_event *owner);
struct perf_event_mmap_page *kernel_event_control_page(const struct kernel_event *event);

typedef void kernel_record_taker(void *context, const void *record, size_t size);

/* Hands over each whole record that is in the ring, oldest first, and frees its room. */
void kernel_event_drain(struct kernel_event *event, kernel_record_taker *take, void *context);
