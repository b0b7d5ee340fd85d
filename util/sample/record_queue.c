// SPDX-License-Identifier: GPL-2.0-only
#include "util/sample/record_queue.h"

#include "util/base/scoped.h"
#include "util/base/sort.h"
#include "util/perfdata/read/record_walk.h"

const struct event *record_split(const struct events *events, struct record *record,
				 struct record_trailer *trailer)
{
	bool from_kernel =
		record->type < RECORD_FIRST_USER_TYPE && record->type != PERF_RECORD_SAMPLE;
	const struct event *event = from_kernel ? events_find_record(events, record) : NULL;

	if (!event || !record_take_trailer(record, &event->attr, trailer))
		*trailer = (struct record_trailer){ .pid = -1, .tid = -1, .cpu = -1 };
	return event;
}

static uint64_t time_of(const struct events *events, struct record record)
{
	struct record_trailer trailer;

	record_split(events, &record, &trailer);
	return trailer.time_ns == TIME_UNKNOWN ? 0 : trailer.time_ns;
}

bool record_queue_load(struct record_queue *queue, const struct recording *recording,
		       record_choice *wanted, const void *context, struct error *err)
{
	const struct perfdata *file = &recording->file;
	SCOPED(record_walk) walk = record_walk_of(&file->records, file->data, file->swapped);
	struct record record;

	queue->swapped = file->swapped;
	while (record_walk_next(&walk, &record)) {
		if (record.type == PERF_RECORD_SAMPLE)
			continue;
		struct record_queue_entry entry = { time_of(&file->events, record),
						    queue->bytes.size };

		if (!wanted(context, &record, &entry.time_ns))
			continue;
		ARRAY_PUSH(&queue->list, entry);
		buffer_add(&queue->bytes, record_bytes(&record), record.size);
	}
	sort_by_key(queue->list.items, queue->list.count, sizeof(*queue->list.items));
	return record_walk_check(&walk, err);
}

struct record record_queue_take(struct record_queue *queue)
{
	size_t offset = queue->list.items[queue->taken++].offset;
	struct cursor in =
		cursor_of(queue->bytes.bytes + offset, queue->bytes.size - offset, queue->swapped);
	struct record record = { 0 };

	record_next(&in, &record);
	return record;
}

void record_queue_fini(struct record_queue *queue)
{
	buffer_fini(&queue->bytes);
	ARRAY_FREE(&queue->list);
}
