// SPDX-License-Identifier: GPL-2.0-only
/* Where each file of a recording is written, and what becomes of it once it is whole. */
#pragma once

#include "util/record/request.h"

/* Set @request and zero the rest. */
struct parts {
	const struct record_request *request;
	char *path; /* of the file that is being written */
	int unlinked_fd; /* of that file, if it is for the request's taker; else 0 */
	ARRAY(char *) kept; /* the paths of the whole ones, oldest first */
	uint64_t bytes; /* of all whole ones, also those that have been deleted */
};

/* Sets parts->path. */
bool parts_begin(struct parts *parts, struct error *err);

/*
 * The file is whole, and has @bytes. If the recording is in parts, this hands it to the taker, or
 * gives it the time as a suffix and deletes those that are too many.
 */
bool parts_end(struct parts *parts, uint64_t bytes, struct error *err);

void parts_fini(struct parts *parts);
