// SPDX-License-Identifier: GPL-2.0-only
#include "util/perfdata/read/file_form.h"

#include "util/base/scoped.h"
#include "util/perfdata/limits.h"
#include "util/perfdata/read/event_list.h"
#include "util/perfdata/read/pipe_form.h"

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

/*
 * The header's third span held the names of tracepoints until perf 3.11. Our writer puts there, as
 * records, the features that it knew from the start, for the case that it never finishes.
 */
static bool load_third_span(struct perfdata *file, struct span span, struct error *err)
{
	SCOPED(buffer) bytes = { 0 };
	struct record first;

	if (!input_holds(&file->meta, span))
		return true;
	if (!input_read_span(&file->meta, span, &bytes, err))
		return false;
	struct cursor in = perfdata_cursor(file, &bytes);

	if (record_next(&in, &first) && first.type == RECORD_HEADER_FEATURE)
		return !file->unfinished || pipe_form_supply_features(file, span, err);
	event_list_name_types(&file->events, perfdata_cursor(file, &bytes));
	return true;
}

/* The table follows the data: a span for each feature bit that is set. */
static bool locate_features(struct perfdata *file, const struct header *header, struct error *err)
{
	uint8_t table[FEATURE_LIMIT * SPAN_SIZE] = { 0 };
	uint64_t offset = file->data.offset + file->data.size, total = 0;
	size_t size = MIN(sizeof(table), file->meta.size - offset);
	struct cursor in = cursor_of(table, size, file->swapped);

	if (!input_read(&file->meta, offset, table, size, err))
		return false;
	for (unsigned feature = 0; feature < FEATURE_LIMIT; feature++) {
		if (!header_has_feature(header, feature))
			continue;
		struct span span = cursor_span(&in);

		/* The total catches sections that overlap. */
		if (in.overran || !input_holds(&file->meta, span) ||
		    total + span.size > file->meta.size) {
			file->unfinished = true;
			continue;
		}
		file->features.sections[feature] = span;
		total += span.size;
	}
	return true;
}

static size_t count_features(const struct header *header)
{
	size_t count = 0;

	for (size_t i = 0; i < COUNT_OF(header->feature_bits); i++)
		count += __builtin_popcountll(header->feature_bits[i]);
	return count;
}

/* A finished recording without records also has a data size of 0, but its feature table follows. */
static bool has_table_for_data(const struct perfdata *file, const struct header *header)
{
	uint8_t bytes[SPAN_SIZE] = { 0 };
	struct cursor in = cursor_of(bytes, sizeof(bytes), file->swapped);
	struct error ignored;

	if (!input_read(&file->meta, file->data.offset, bytes, sizeof(bytes), &ignored))
		return false;
	struct span first = cursor_span(&in);

	return first.offset >= file->data.offset + count_features(header) * SPAN_SIZE &&
	       input_holds(&file->meta, first);
}

static void warn_unfinished(const struct perfdata *file, const struct header *header,
			    struct notes *notes)
{
	static const char loss[] = "What it says of the machine and the binaries is incomplete.";

	if (file->data.size < header->data.size)
		notes_warn(notes,
			   "%s is cut short: it has %" PRIu64 " of its %" PRIu64
			   " bytes of records. %s",
			   file->name, file->data.size, header->data.size, loss);
	else if (header->data.size)
		notes_warn(notes, "%s is cut short or damaged after its records. %s", file->name,
			   loss);
	else
		notes_warn(notes,
			   "%s was not finished: its recorder was killed or is still running. %s",
			   file->name, loss);
}

static bool locate_data(struct perfdata *file, const struct header *header, struct error *err)
{
	file->data = header->data;
	if (file->data.offset > file->meta.size)
		return error_set(err, "%s is cut short before its first record", file->name);
	if (file->data.size ? input_holds(&file->meta, file->data) :
			      has_table_for_data(file, header))
		return locate_features(file, header, err);
	file->data.size = file->meta.size - file->data.offset;
	file->unfinished = true;
	return true;
}

bool file_form_load(struct perfdata *file, const struct header *header, struct notes *notes,
		    struct error *err)
{
	if (!load_events(file, header, err) || !locate_data(file, header, err))
		return false;
	if (file->unfinished)
		warn_unfinished(file, header, notes);
	/* Our writer clears the bits when the disk fills up before the features. */
	file->unfinished |= !count_features(header);
	return load_third_span(file, header->event_types, err);
}
