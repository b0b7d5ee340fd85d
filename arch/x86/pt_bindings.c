// SPDX-License-Identifier: GPL-2.0-only
#include "arch/x86/pt_bindings.h"

#include "util/base/scoped.h"
#include "util/perfdata/sample_record.h"

enum {
	COUNTER_LIMIT = 64,
	ID_INDEX_ENTRY_SIZE = 32,
};

/* An AUX_OUTPUT_HW_ID record does not name its buffer. These identify it, the best first. */
enum key_kind {
	KEY_EVENT_ID,
	KEY_CPU,
	KEY_THREAD,
};

struct stream_entry {
	struct stream_key {
		uint64_t kind, value;
	} key;
	int32_t stream;
};

static void add_stream_key(struct hash_table *streams, enum key_kind kind, uint64_t value,
			   int32_t stream)
{
	struct stream_key key = { kind, value };

	HASH_INSERT(streams, struct stream_entry, &key)->stream = stream;
}

static void add_id_index(struct hash_table *streams, struct cursor in)
{
	for (uint64_t left = cursor_u64(&in); left && in.left >= ID_INDEX_ENTRY_SIZE; left--) {
		struct cursor entry = cursor_take(&in, 1, ID_INDEX_ENTRY_SIZE);
		uint64_t id = cursor_u64(&entry);

		add_stream_key(streams, KEY_EVENT_ID, id, cursor_u64(&entry));
	}
}

static void index_streams(struct hash_table *streams, struct cursor side_band,
			  const struct index *index)
{
	struct record record;

	ARRAY_FOR_EACH(chunk, &index->aux_chunks) {
		if (chunk->cpu >= 0)
			add_stream_key(streams, KEY_CPU, chunk->cpu, chunk->stream);
		else
			add_stream_key(streams, KEY_THREAD, chunk->tid, chunk->stream);
	}
	while (record_next(&side_band, &record))
		if (record.type == RECORD_ID_INDEX)
			add_id_index(streams, record.body);
}

static const struct stream_entry *find_stream(const struct hash_table *streams,
					      const struct record_trailer *trailer)
{
	const struct stream_key keys[] = {
		{ KEY_EVENT_ID, trailer->id },
		{ KEY_CPU, trailer->cpu },
		{ KEY_THREAD, trailer->tid },
	};
	const struct stream_entry *found = NULL;

	for (size_t i = 0; i < COUNT_OF(keys) && !found; i++)
		found = HASH_FIND(streams, struct stream_entry, &keys[i]);
	return found;
}

static void add_binding(struct pt_bindings *bindings, const struct events *events,
			const struct hash_table *streams, struct record *record)
{
	const struct event *event = events_find_record(events, record);
	struct record_trailer trailer;

	if (!event->attr.aux_output || !record_take_trailer(record, &event->attr, &trailer))
		return;
	const struct stream_entry *entry = find_stream(streams, &trailer);
	uint64_t counter = cursor_u64(&record->body);
	size_t order = bindings->list.count;

	if (entry && counter < COUNTER_LIMIT && !record->body.overran)
		ARRAY_PUSH(&bindings->list,
			   (struct pt_binding){ entry->stream, counter, trailer.time_ns, order,
						event - events->list.items });
}

static int compare_counters(const struct pt_binding *a, const struct pt_binding *b)
{
	return a->stream != b->stream ? COMPARE(a->stream, b->stream) :
					COMPARE(a->counter, b->counter);
}

static int compare_bindings(const void *left, const void *right)
{
	const struct pt_binding *a = left, *b = right;

	if (compare_counters(a, b))
		return compare_counters(a, b);
	return a->time_ns != b->time_ns ? COMPARE(a->time_ns, b->time_ns) :
					  COMPARE(a->order, b->order);
}

void pt_bindings_init(struct pt_bindings *bindings, const struct perfdata *file,
		      const struct index *index)
{
	SCOPED(hash_table) streams = { 0 };
	struct cursor in = perfdata_cursor(file, &index->side_band);
	struct record record;

	index_streams(&streams, in, index);
	while (record_next(&in, &record))
		if (record.type == PERF_RECORD_AUX_OUTPUT_HW_ID)
			add_binding(bindings, &file->events, &streams, &record);
	ARRAY_SORT(&bindings->list, compare_bindings);
}

const struct pt_binding *pt_bindings_find(const struct pt_bindings *bindings, int32_t stream,
					  uint32_t counter, uint64_t time_ns)
{
	const struct pt_binding wanted = { stream, counter, time_ns, SIZE_MAX };
	const struct pt_binding *items = bindings->list.items;
	size_t low = 0, high = bindings->list.count;

	while (low < high) {
		size_t middle = low + (high - low) / 2;

		if (compare_bindings(&items[middle], &wanted) < 0)
			low = middle + 1;
		else
			high = middle;
	}
	if (low && !compare_counters(&items[low - 1], &wanted))
		return &items[low - 1];
	return low < bindings->list.count && !compare_counters(&items[low], &wanted) ? &items[low] :
										       NULL;
}

void pt_bindings_fini(struct pt_bindings *bindings)
{
	ARRAY_FREE(&bindings->list);
}
