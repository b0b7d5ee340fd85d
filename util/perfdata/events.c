// SPDX-License-Identifier: GPL-2.0-only
#include "util/perfdata/events.h"

struct event_id {
	uint64_t key;
	size_t position;
};

size_t events_add(struct events *events, const struct perf_event_attr *attr, const char *name,
		  const uint64_t *ids, size_t id_count)
{
	struct event event = { .attr = *attr, .name = name ? xstrdup(name) : NULL };
	size_t position = events->list.count;

	for (size_t i = 0; i < id_count; i++) {
		ARRAY_PUSH(&event.ids, ids[i]);
		HASH_INSERT(&events->by_id, struct event_id, &ids[i])->position = position;
	}
	ARRAY_PUSH(&events->list, event);
	return position;
}

const struct event *events_find_id(const struct events *events, uint64_t id)
{
	const struct event_id *found = HASH_FIND(&events->by_id, struct event_id, &id);

	return found ? &events->list.items[found->position] : NULL;
}

const struct event *events_find_type(const struct events *events, uint64_t type)
{
	ARRAY_FOR_EACH(event, &events->list)
		if (event->attr.type == type)
			return event;
	return events->list.items;
}

uint64_t event_made_up_id(const struct event *traced)
{
	const uint64_t above_kernel_ids = 1000000000;

	return above_kernel_ids + (traced->ids.count ? traced->ids.items[0] : 0);
}

static int id_position(uint64_t fields, uint64_t fields_in_between)
{
	if (fields & PERF_SAMPLE_IDENTIFIER)
		return 0;
	return fields & PERF_SAMPLE_ID ? __builtin_popcountll(fields & fields_in_between) : -1;
}

int event_sample_id_position(const struct event *event)
{
	return id_position(event->attr.sample_type,
			   PERF_SAMPLE_IP | PERF_SAMPLE_TID | PERF_SAMPLE_TIME | PERF_SAMPLE_ADDR);
}

/* 0 stands for the first event, as in the records that perf makes up for running tasks. */
static uint64_t sample_id(const struct event *first, struct cursor body)
{
	int position = event_sample_id_position(first);

	if (position < 0)
		return 0;
	cursor_take(&body, position, 8);
	return cursor_u64(&body);
}

static uint64_t trailer_id(const struct event *first, struct cursor body)
{
	int words_after =
		id_position(first->attr.sample_type, PERF_SAMPLE_STREAM_ID | PERF_SAMPLE_CPU);

	if (!first->attr.sample_id_all || words_after < 0)
		return 0;
	cursor_bytes(&body, body.left - 8 * ((size_t)words_after + 1));
	return cursor_u64(&body);
}

const struct event *events_find_record(const struct events *events, const struct record *record)
{
	const struct event *first = events->list.items;

	if (events->list.count <= 1 || record->type >= RECORD_FIRST_USER_TYPE)
		return first;
	bool is_sample = record->type == PERF_RECORD_SAMPLE;
	uint64_t id = is_sample ? sample_id(first, record->body) : trailer_id(first, record->body);
	const struct event *found = events_find_id(events, id);

	return found || (is_sample && id) ? found : first;
}

void events_fini(struct events *events)
{
	ARRAY_FOR_EACH(event, &events->list) {
		free(event->name);
		ARRAY_FREE(&event->ids);
	}
	ARRAY_FREE(&events->list);
	hash_table_fini(&events->by_id);
}
