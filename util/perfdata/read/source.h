// SPDX-License-Identifier: GPL-2.0-only
/*
 * Finds the bytes behind the path that the user gave: a file, a pipe or a directory. What can only
 * be read from start to end (a pipe, or a file compressed as a whole) is spooled first.
 */
#pragma once

#include "util/base/arena.h"
#include "util/base/notes.h"
#include "util/base/progress.h"
#include "util/perfdata/read/input.h"
#include "util/perfdata/read/unpacker.h"

#define PERFDATA_USUAL_PATH "perf.data"

/* How the recording was stored. */
struct perfdata_form {
	bool pipe;
	const char *directory; /* or NULL */
	enum packing packing; /* of the file as a whole */
	uint64_t compressed_records, stored_bytes;
};

/* A recording while it is being opened. It owns nothing. */
struct source {
	const char *path; /* "-" is standard input */
	const char *name; /* for messages; outlives the inputs */
	bool force; /* read another user's file as root, or one that expands beyond the limit */
	const struct progress *progress; /* may be NULL */
	struct notes *notes;
	struct arena *arena; /* keeps the paths of a directory's files */
	struct perfdata_form *form; /* filled in as it becomes known */
};

/* The files of bare records that `perf record --threads` writes: data.0, data.1, ... */
struct member_list {
	ARRAY(const char *) paths;
};

struct dirent;

/* Whether its name is such a one. A filter for scandir(). */
int source_is_member(const struct dirent *entry);

/*
 * Fills @plain with a seekable, uncompressed recording; of a directory, its file "data". While it
 * waits on a pipe, it takes the first Ctrl-C to be meant for the recorder.
 */
bool source_open(const struct source *source, struct input *plain, struct error *err);

/*
 * Lists a directory's members in order; none for another form. @announced is whether the header
 * says that there are some. Free members->paths.
 */
bool source_list_members(const struct source *source, bool announced, struct member_list *members,
			 struct error *err);

/* It must be a regular file. @path must outlive @input. */
bool source_open_member(const struct source *source, const char *path, struct input *input,
			struct error *err);

/* Fails if the user asked to stop. */
bool source_progress(const struct source *source, uint64_t done, uint64_t total, struct error *err);

/* Fails if @packed bytes gave more than any recording would: see LIMIT_EXPANSION. */
bool source_check_expansion(const struct source *source, uint64_t packed, uint64_t unpacked,
			    struct error *err);
