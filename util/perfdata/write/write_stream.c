// SPDX-License-Identifier: GPL-2.0-only
#include "util/perfdata/write/write_stream.h"

#include <errno.h>
#include <unistd.h>

#include "util/base/file.h"
#include "util/perfdata/record.h"

bool write_stream_fail(struct write_stream *stream)
{
	if (!stream->failed)
		error_system(&stream->failure, errno, "cannot write to %s", stream->target.name);
	stream->failed = true;
	return false;
}

bool write_stream_check(const struct write_stream *stream, struct error *err)
{
	if (stream->failed)
		*err = stream->failure;
	return !stream->failed;
}

bool write_stream_put(struct write_stream *stream, const void *bytes, size_t size)
{
	return file_write_all(stream->target.fd, bytes, size) || write_stream_fail(stream);
}

bool write_stream_seek(struct write_stream *stream, uint64_t offset)
{
	return lseek(stream->target.fd, offset, SEEK_SET) >= 0 || write_stream_fail(stream);
}

/* How much of @bytes, after a write that failed part way, reached the file as whole records. */
static uint64_t whole_records_written(const struct write_stream *stream, const void *bytes,
				      size_t given)
{
	off_t end = stream->target.is_file ? lseek(stream->target.fd, 0, SEEK_CUR) : -1;
	size_t size = end < 0 ? 0 : MIN(end - stream->written, given), whole = 0;
	struct cursor in = cursor_of(bytes, size, false);
	struct record record;

	while (record_next(&in, &record) && cursor_bytes(&in, record_payload_size(&record)))
		whole = size - in.left;
	return whole;
}

void write_stream_put_records(struct write_stream *stream, const void *bytes, size_t size)
{
	if (stream->failed)
		return;
	if (!write_stream_put(stream, bytes, size))
		size = whole_records_written(stream, bytes, size);
	stream->written += size;
}
