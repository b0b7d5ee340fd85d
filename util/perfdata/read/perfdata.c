// SPDX-License-Identifier: GPL-2.0-only
#include "util/perfdata/read/perfdata.h"

#include "util/base/scoped.h"
#include "util/perfdata/extensions/extension.h"
#include "util/perfdata/read/directory.h"
#include "util/perfdata/read/event_list.h"
#include "util/perfdata/read/feature_parsers.h"
#include "util/perfdata/read/file_form.h"
#include "util/perfdata/read/pipe_form.h"
#include "util/perfdata/read/record_walk.h"
#include "util/perfdata/read/source.h"

static void warn_damaged(const struct perfdata *file, const char *title, struct notes *notes)
{
	notes_warn(notes, "The header of %s is damaged where it gives the %s.", file->name, title);
}

static bool parse_features(struct perfdata *file, struct notes *notes, struct error *err)
{
	SCOPED(buffer) body = { 0 };

	for (const struct feature_parser *parser = feature_parsers; parser->title; parser++) {
		if (!perfdata_read_feature(file, parser->feature, &body, err))
			return false;
		struct cursor in = perfdata_cursor(file, &body);

		if (body.size && !parser->parse(&file->features, &in, err))
			return false;
		if (in.overran)
			warn_damaged(file, parser->title, notes);
	}
	if (!extensions_are_whole(file))
		warn_damaged(file, "list of memprof's own sections", notes);
	return true;
}

static bool name_events(struct perfdata *file, struct notes *notes, struct error *err)
{
	SCOPED(buffer) body = { 0 };

	if (!file->events.list.count)
		return error_set(err, "%s is cut short or damaged: it describes no event",
				 file->name);
	if (!perfdata_read_feature(file, FEATURE_EVENT_DESC, &body, err))
		return false;
	if (body.size && !event_list_describe(&file->events, perfdata_cursor(file, &body)))
		warn_damaged(file, "event names", notes);
	return event_list_finish(&file->events, notes, err);
}

/* Only the header of a finished recording can be trusted to say that nothing is compressed. */
static bool has_compressed_records(const struct perfdata *file, const struct header *header)
{
	SCOPED(record_walk) walk = record_walk_of(&file->records, file->data, file->swapped);
	struct record record;

	if (!file->unfinished && !header_has_feature(header, FEATURE_COMPRESSED))
		return false;
	while (record_walk_next(&walk, &record))
		if (record_is_compressed(&record))
			return true;
	return false;
}

static bool load_file(const struct opening *opening, const struct header *header, struct error *err)
{
	struct perfdata *file = opening->file;
	struct member_list members = { 0 };
	bool loaded = file_form_load(file, header, opening->notes, err) &&
		      directory_list_members(opening, header, &members, err);

	if (loaded && (members.paths.count || has_compressed_records(file, header)))
		loaded = flatten_records(opening, &members, err);
	ARRAY_FREE(&members.paths);
	return loaded;
}

static bool load(const struct opening *opening, struct error *err)
{
	struct perfdata *file = opening->file;
	struct header header;

	if (!header_read(&header, &file->meta, err) ||
	    !input_share(&file->records, &file->meta, err))
		return false;
	file->swapped = header.swapped;
	file->form.pipe = header.pipe;
	if (!header.pipe)
		return load_file(opening, &header, err);
	file->data = (struct span){ HEADER_SIZE_PIPE, file->records.size - HEADER_SIZE_PIPE };
	return pipe_form_load(opening, err);
}

bool perfdata_open(struct perfdata *file, const struct perfdata_options *options,
		   struct notes *notes, struct error *err)
{
	const struct opening opening = { file, options, notes };

	*file = (struct perfdata){ 0 };
	return source_open(&opening, err) && load(&opening, err) &&
	       parse_features(file, notes, err) && name_events(file, notes, err);
}

bool perfdata_read_feature(const struct perfdata *file, enum feature feature, struct buffer *body,
			   struct error *err)
{
	return input_read_span(&file->meta, file->features.sections[feature], body, err);
}

bool perfdata_check_unchanged(const struct perfdata *file, struct error *err)
{
	return input_check_unchanged(&file->meta, err) &&
	       input_check_unchanged(&file->records, err);
}

void perfdata_fini(struct perfdata *file)
{
	input_fini(&file->meta);
	input_fini(&file->records);
	events_fini(&file->events);
	features_fini(&file->features);
	*file = (struct perfdata){ 0 };
}
