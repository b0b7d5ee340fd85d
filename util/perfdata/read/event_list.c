// SPDX-License-Identifier: GPL-2.0-only
#include "util/perfdata/read/event_list.h"

#include "util/base/scoped.h"
#include "util/perfdata/attr.h"
#include "util/perfdata/event_name.h"
#include "util/perfdata/limits.h"

enum {
	UPDATE_NAME = 2,
	TYPE_NAME_SIZE = 64,
	NAME_MAX_LENGTH = 4096,
};

bool event_list_add(struct events *events, struct cursor attr, struct cursor ids, struct error *err)
{
	SCOPED_ARRAY ARRAY(uint64_t) numbers = { 0 };
	struct perf_event_attr parsed;

	if (!limit_check(events->list.count + 1, LIMIT_EVENTS, "events", err) ||
	    !limit_check(events->by_id.count + ids.left / 8, LIMIT_EVENT_IDS, "event ids", err))
		return false;
	while (ids.left >= 8)
		ARRAY_PUSH(&numbers, cursor_u64(&ids));
	attr_parse(&parsed, attr);
	events_add(events, &parsed, NULL, numbers.items, numbers.count);
	return true;
}

static void set_name(struct event *event, struct cursor text)
{
	if (!event || !text.left || !*text.next)
		return;
	free(event->name);
	event->name = xstrndup((const char *)text.next, MIN(text.left, NAME_MAX_LENGTH));
}

static struct event *find_id(struct events *events, uint64_t id)
{
	return (struct event *)events_find_id(events, id);
}

bool event_list_describe(struct events *events, struct cursor description)
{
	struct cursor *in = &description;
	uint32_t count = cursor_u32(in), attr_size = cursor_u32(in);

	for (uint32_t i = 0; i < count && !in->overran; i++) {
		cursor_bytes(in, attr_size);
		uint32_t id_count = cursor_u32(in);
		struct cursor name = cursor_take(in, cursor_u32(in), 1);
		struct cursor ids = cursor_take(in, id_count, 8);
		struct event *event = id_count ? find_id(events, cursor_u64(&ids)) : NULL;

		if (!event && count == events->list.count)
			event = &events->list.items[i];
		set_name(event, name);
	}
	return !in->overran;
}

void event_list_update(struct events *events, struct cursor update)
{
	uint64_t kind = cursor_u64(&update), id = cursor_u64(&update);

	if (kind == UPDATE_NAME)
		set_name(find_id(events, id), update);
}

void event_list_name_types(struct events *events, struct cursor types)
{
	for (size_t i = 0; i < events->list.count && types.left > 8; i++) {
		uint64_t config = cursor_u64(&types);
		struct cursor name = cursor_take(&types, MIN(types.left, TYPE_NAME_SIZE), 1);

		ARRAY_FOR_EACH(event, &events->list)
			if (event->attr.config == config && !event->name &&
			    event->attr.type == PERF_TYPE_TRACEPOINT)
				set_name(event, name);
	}
}

/* A sample's id must be found before its layout is known, so all events keep it in one place. */
static bool check_distinguishable(const struct events *events, struct notes *notes,
				  struct error *err)
{
	const struct event *first = events->list.items;
	int position = event_sample_id_position(first);

	ARRAY_FOR_EACH(event, &events->list) {
		if (event->attr.sample_type != first->attr.sample_type &&
		    (position < 0 || event_sample_id_position(event) != position))
			return error_set(err,
					 "the samples of events %s and %s cannot be told apart",
					 first->name, event->name);
	}
	if (position < 0 && events->list.count > 1)
		notes_warn(notes, "The samples do not name their event, so all count as %s.",
			   first->name);
	return true;
}

bool event_list_finish(struct events *events, struct notes *notes, struct error *err)
{
	ARRAY_FOR_EACH(event, &events->list)
		if (!event->name)
			event->name = event_name_default(&event->attr);
	return check_distinguishable(events, notes, err);
}
