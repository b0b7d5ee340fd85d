// SPDX-License-Identifier: GPL-2.0-only
#include "util/perfdata/perfdata.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/stat.h>

#include "util/base/file.h"
#include "util/base/scoped.h"
#include "util/perfdata/event_list.h"
#include "util/perfdata/feature_parsers.h"
#include "util/perfdata/file_form.h"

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

static bool open_input(struct perfdata *file, const struct perfdata_options *options,
		       struct error *err)
{
	struct stat status;
	int fd = file_open_regular(options->path, err);

	if (fd < 0 || !input_adopt(&file->meta, fd, file->name, err))
		return false;
	if (!options->force && !geteuid() && !fstat(fd, &status) && status.st_uid) {
		error_set(err, "%s belongs to another user, and you are root", file->name);
		return error_remedy(err, "if you trust it, add -f");
	}
	return true;
}

bool perfdata_open(struct perfdata *file, const struct perfdata_options *options,
		   struct notes *notes, struct error *err)
{
	struct header header;

	*file = (struct perfdata){ 0 };
	file->name = arena_strdup(&file->features.arena, options->path);
	if (!open_input(file, options, err) || !header_read(&header, &file->meta, err))
		return false;
	if (header.pipe)
		return error_set(err, "%s is in pipe form, which cannot be read yet", file->name);
	file->swapped = header.swapped;
	return file_form_load(file, &header, notes, err) &&
	       input_share(&file->records, &file->meta, err) && parse_features(file, notes, err) &&
	       name_events(file, notes, err);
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
