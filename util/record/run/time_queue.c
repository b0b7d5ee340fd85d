// SPDX-License-Identifier: GPL-2.0-only
#include "util/record/run/time_queue.h"

void time_queue_add(struct time_queue *queue, uint64_t time_ns, const void *record, size_t size)
{
	ARRAY_PUSH(&queue->records, (struct timed_record){ time_ns, queue->bytes.size, size });
	buffer_add(&queue->bytes, record, size);
}

static int compare_records(const void *left, const void *right)
{
	const struct timed_record *a = left, *b = right;

	return a->time_ns != b->time_ns ? COMPARE(a->time_ns, b->time_ns) :
					  COMPARE(a->offset, b->offset);
}

void time_queue_release(struct time_queue *queue, uint64_t horizon_ns, kernel_record_taker *take,
			void *context)
{
	struct buffer old = queue->bytes;
	size_t count = queue->records.count;

	ARRAY_SORT(&queue->records, compare_records);
	queue->bytes = queue->spare;
	queue->bytes.size = queue->records.count = 0;
	for (size_t i = 0; i < count; i++) {
		struct timed_record next = queue->records.items[i];

		if (next.time_ns <= horizon_ns)
			take(context, old.bytes + next.offset, next.size);
		else
			time_queue_add(queue, next.time_ns, old.bytes + next.offset, next.size);
	}
	queue->spare = old;
}

void time_queue_fini(struct time_queue *queue)
{
	buffer_fini(&queue->bytes);
	buffer_fini(&queue->spare);
	ARRAY_FREE(&queue->records);
}
