// SPDX-License-Identifier: GPL-2.0-only
/*
 * Writes a recording that perf 6.1 reads. One thread. After a failed write every call reports that
 * failure, but finish still makes a readable file of the whole records that were written.
 *
 * A file's features come last, so a crash or a full disk loses them. Those that are set before the
 * first record are therefore also written ahead of the data, as the records that a pipe would get;
 * the header's third section, which perf ignores, says where.
 */
#pragma once

#include "util/base/buffer.h"
#include "util/perfdata/events.h"
#include "util/perfdata/extensions/extension.h"
#include "util/perfdata/sample_record.h"

struct writer_options {
	/* An existing file becomes .old; "-", a FIFO or a device gets the pipe form. */
	const char *path;
	int zstd_level; /* 0 for none */
};

struct writer;

/* The file is readable by its owner only, and opens even if finish is never reached. Or NULL. */
struct writer *writer_new(const struct writer_options *options, const struct events *events,
			  struct error *err);

/* Appends whole records. Output is buffered. */
bool writer_add_records(struct writer *writer, const void *bytes, size_t size, struct error *err);

struct aux_piece {
	uint64_t stream_offset, reference;
	int32_t stream, tid, cpu;
	const void *bytes[2]; /* two parts, for a ring that wrapped */
	size_t sizes[2];
};

/* Appends an AUXTRACE record and its padded payload, and lists it in the AUX index. */
bool writer_add_aux(struct writer *writer, const struct aux_piece *piece, struct error *err);

bool writer_flush(struct writer *writer, struct error *err);

/*
 * Both copy @body. A pipe gets it at once, so set what a reader needs before the first records.
 * Set an extension only once.
 * The writer makes the event descriptions, the AUX index and the compression feature itself.
 */
void writer_set_feature(struct writer *writer, enum feature feature, const struct buffer *body);
void writer_set_extension(struct writer *writer, enum extension_tag tag, uint32_t version,
			  const struct buffer *body);

uint64_t writer_bytes_written(const struct writer *writer);

/* Writes the features and the final header. */
bool writer_finish(struct writer *writer, struct error *err);
void writer_free(struct writer *writer);
