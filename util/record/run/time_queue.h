// SPDX-License-Identifier: GPL-2.0-only
/* Holds records from several rings until they can be handed on in time order. Zeroed is empty. */
#pragma once

#include "util/base/array.h"
#include "util/base/buffer.h"
#include "util/record/kernel_event.h"

struct timed_record {
	uint64_t time_ns;
	size_t offset, size;
};

struct time_queue {
	struct buffer bytes, spare;
	ARRAY(struct timed_record) records;
};

void time_queue_add(struct time_queue *queue, uint64_t time_ns, const void *record, size_t size);

/* Hands over those up to @horizon_ns. Records of equal time keep the order of their arrival. */
void time_queue_release(struct time_queue *queue, uint64_t horizon_ns, kernel_record_taker *take,
			void *context);

void time_queue_fini(struct time_queue *queue);
