// SPDX-License-Identifier: GPL-2.0-only
/*
 * The bytes on their way to a writer's target. For the writer alone. It keeps the first failure,
 * takes no more records after it, and knows where the last whole one ends.
 */
#pragma once

#include "util/base/buffer.h"
#include "util/perfdata/write/write_target.h"

struct write_stream {
	struct write_target target;
	uint64_t written; /* up to the end of the last whole record */
	bool failed;
	struct error failure;
};

/* Keeps errno as the failure, unless there is one. Returns false. */
bool write_stream_fail(struct write_stream *stream);

/* Fails if anything has. */
bool write_stream_check(const struct write_stream *stream, struct error *err);

/* Both are tried even after a failure, and leave @written to the caller. */
bool write_stream_put(struct write_stream *stream, const void *bytes, size_t size);
bool write_stream_seek(struct write_stream *stream, uint64_t offset);

void write_stream_put_records(struct write_stream *stream, const void *bytes, size_t size);
