// SPDX-License-Identifier: GPL-2.0-only
/* Gives samples the thread, name and mappings of their moment. One thread. */
#pragma once

#include "util/sample/mem_sample.h"

enum {
	LOCATOR_THREADS = 256,
	LOCATOR_WAYS = 4
};

/* Remembers recent answers: a thread keeps to a few mappings for thousands of samples. */
struct locator {
	const struct timeline *timeline;
	struct recent_thread {
		int32_t sample_pid, tid; /* as samples give them */
		int32_t pid;
		uint32_t owner;
		const char *comm;
		uint64_t from_ns, duration_ns;
		bool known;
		struct recent_mappings {
			struct recent_mapping {
				uint64_t first_addr, size, first_ns, duration_ns;
				const struct mapping *mapping;
			} ways[LOCATOR_WAYS];
			unsigned next_way;
		} code, data;
	} threads[LOCATOR_THREADS];
};

/* A zeroed locator with its timeline set is ready. */
void locator_apply(struct locator *locator, struct mem_sample *samples, size_t count);
