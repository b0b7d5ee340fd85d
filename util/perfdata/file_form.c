// SPDX-License-Identifier: GPL-2.0-only
#include "util/perfdata/file_form.h"

#include "util/base/scoped.h"
#include "util/perfdata/event_list.h"
#include "util/perfdata/limits.h"

enum {
	SPAN_SIZE = 16
};

static bool load_event(struct perfdata *file, struct cursor entry, uint64_t *id_bytes,
		       struct error *err)
{
	SCOPED(buffer) ids = { 0 };
	struct cursor attr = cursor_take(&entry, entry.left - SPAN_SIZE, 1);
	struct span span = cursor_span(&entry);

	/* The sum catches events that share one long list. */
	if (!input_holds(&file->meta, span) || (*id_bytes += span.size) > file->meta.size)
		return error_set(err, "%s is cut short or damaged in its event ids", file->name);
	return limit_check(*id_bytes / 8, LIMIT_EVENT_IDS, "event ids", err) &&
	       input_read_span(&file->meta, span, &ids, err) &&
	       event_list_add(&file->events, attr, perfdata_cursor(file, &ids), err);
}

static bool load_events(struct perfdata *file, const struct header *header, struct error *err)
{
	SCOPED(buffer) entries = { 0 };
	uint64_t size = header->attr_entry_size, id_bytes = 0;

	if (size < PERF_ATTR_SIZE_VER0 + SPAN_SIZE || size > RECORD_MAX_SIZE)
		return error_set(err,
				 "%s is damaged: its events claim to be %" PRIu64 " bytes long",
				 file->name, size);
	if (!input_holds(&file->meta, header->attrs))
		return error_set(err, "%s is cut short: its list of events is missing", file->name);
	if (!limit_check(header->attrs.size / size, LIMIT_EVENTS, "events", err) ||
	    !input_read_span(&file->meta, header->attrs, &entries, err))
		return false;
	for (struct cursor in = perfdata_cursor(file, &entries); in.left >= size;)
		if (!load_event(file, cursor_take(&in, 1, size), &id_bytes, err))
			return false;
	return true;
}

static bool load_event_types(struct perfdata *file, struct span span, struct error *err)
{
	SCOPED(buffer) types = { 0 };

	if (!input_holds(&file->meta, span))
		return true;
	if (!input_read_span(&file->meta, span, &types, err))
		return false;
	event_list_name_types(&file->events, perfdata_cursor(file, &types));
	return true;
}

/* The table follows the data: a span for each feature bit that is set. */
static bool locate_features(struct perfdata *file, const struct header *header, struct notes *notes,
			    struct error *err)
{
	uint8_t table[FEATURE_LIMIT * SPAN_SIZE];
	uint64_t offset = file->data.offset + file->data.size;
	size_t size = MIN(sizeof(table), file->meta.size - offset);
	struct cursor in = cursor_of(table, size, file->swapped);

	if (!input_read(&file->meta, offset, table, size, err))
		return false;
	for (unsigned feature = 0; feature < FEATURE_LIMIT; feature++) {
		if (!header_has_feature(header, feature))
			continue;
		struct span span = cursor_span(&in);

		if (!in.overran && input_holds(&file->meta, span))
			file->features.sections[feature] = span;
		else
			notes_warn(notes,
				   "%s is cut short after its records: some of what it says about "
				   "the machine and the binaries is missing.",
				   file->name);
	}
	return true;
}

/* Makes the rest of the file the data, where the header does not say rightly how much there is. */
static void take_rest_as_data(struct perfdata *file, struct notes *notes)
{
	uint64_t rest = file->meta.size - file->data.offset;

	if (file->data.size)
		notes_warn(notes,
			   "%s is cut short: it has %" PRIu64 " of its %" PRIu64
			   " bytes of records, "
			   "and no description of the machine or the binaries.",
			   file->name, rest, file->data.size);
	else
		notes_warn(
			notes,
			"%s was not finished: its recorder was killed or is still running. It has "
			"no description of the machine or the binaries.",
			file->name);
	file->data.size = rest;
	file->unfinished = true;
}

/* A finished recording without records also has a data size of 0, but its feature table follows. */
static bool has_table_for_data(const struct perfdata *file, const struct header *header)
{
	uint8_t bytes[SPAN_SIZE];
	struct cursor in = cursor_of(bytes, sizeof(bytes), file->swapped);
	struct error ignored;
	uint64_t table_end = file->data.offset;

	for (unsigned feature = 0; feature < FEATURE_LIMIT; feature++)
		table_end += header_has_feature(header, feature) ? SPAN_SIZE : 0;
	if (!input_read(&file->meta, file->data.offset, bytes, sizeof(bytes), &ignored))
		return false;
	struct span first = cursor_span(&in);

	return first.offset >= table_end && input_holds(&file->meta, first);
}

bool file_form_load(struct perfdata *file, const struct header *header, struct notes *notes,
		    struct error *err)
{
	if (!load_events(file, header, err) || !load_event_types(file, header->event_types, err))
		return false;
	file->data = header->data;
	if (file->data.offset > file->meta.size)
		return error_set(err, "%s is cut short before its first record", file->name);
	if (file->data.size ? input_holds(&file->meta, file->data) :
			      has_table_for_data(file, header))
		return locate_features(file, header, notes, err);
	take_rest_as_data(file, notes);
	return true;
}
