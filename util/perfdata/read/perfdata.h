// SPDX-License-Identifier: GPL-2.0-only
/*
 * An opened recording. Whatever its form, the rest of the program sees one plain run of records:
 * pipes, directories and compressed data are first spooled to an unlinked file.
 * Read-only once opened, so any thread may use it.
 */
#pragma once

#include "util/perfdata/events.h"
#include "util/perfdata/features.h"
#include "util/perfdata/read/source.h"

struct perfdata_options {
	const char *path; /* "-" is standard input */
	bool force; /* read another user's file as root, or one that expands beyond the limit */
	const struct progress *progress; /* may be NULL */
};

struct perfdata {
	const char *name; /* for messages */
	struct perfdata_form form;
	bool swapped; /* the records are in the other byte order */
	bool unfinished; /* killed or cut short, so features may be missing */
	struct input meta; /* holds features.sections */
	struct input records; /* holds @data */
	struct span data; /* lies within the input, but its last record may be cut short */
	struct events events; /* at least one */
	struct features features;
};

/* Damage that leaves something to read is a warning in @notes. Call fini on failure too. */
bool perfdata_open(struct perfdata *file, const struct perfdata_options *options,
		   struct notes *notes, struct error *err);

/* Replaces @body with a feature's bytes; it is empty if the file lacks the feature. */
bool perfdata_read_feature(const struct perfdata *file, enum feature feature, struct buffer *body,
			   struct error *err);

static inline struct cursor perfdata_cursor(const struct perfdata *file, const struct buffer *bytes)
{
	return cursor_of(bytes->bytes, bytes->size, file->swapped);
}

/* Fails if the file was written to since it was opened. Ask after reading it. */
bool perfdata_check_unchanged(const struct perfdata *file, struct error *err);

void perfdata_fini(struct perfdata *file);
