// SPDX-License-Identifier: GPL-2.0-only
#include "util/perfdata/write/writer.h"

#include <errno.h>

#include "util/base/file.h"
#include "util/base/scoped.h"
#include "util/perfdata/write/encode.h"
#include "util/perfdata/write/write_header.h"
#include "util/perfdata/write/write_target.h"
#include "util/perfdata/write/write_zstd.h"

enum {
	FLUSH_BYTES = 256 * 1024,
	COPIED_AUX_BYTES = 16 * 1024, /* a smaller payload costs less to copy than a system call */
};

/* It keeps the first failure, and takes no more records after it. */
struct write_stream {
	struct write_target target;
	uint64_t written; /* up to the end of the last whole record */
	bool failed;
	struct error failure;
};

struct writer {
	struct write_stream stream;
	struct file_layout layout;
	bool has_records;
	struct buffer ready; /* to write as it is */
	struct buffer unpacked; /* records that follow @ready, once compressed */
	struct compressor *compressor; /* or NULL */
	struct buffer *features[FEATURE_LIMIT];
	ARRAY(struct span) aux_index;
};

/* Keeps errno as the failure, unless there is one already. Returns false. */
static bool write_stream_fail(struct write_stream *stream)
{
	if (!stream->failed)
		error_system(&stream->failure, errno, "cannot write to %s", stream->target.name);
	stream->failed = true;
	return false;
}

static bool write_stream_check(const struct write_stream *stream, struct error *err)
{
	if (stream->failed)
		*err = stream->failure;
	return !stream->failed;
}

/* This and the next are tried even after a failure, and leave @written to the caller. */
static bool write_stream_put(struct write_stream *stream, const void *bytes, size_t size)
{
	return file_write_all(stream->target.fd, bytes, size) || write_stream_fail(stream);
}

static bool write_stream_seek(struct write_stream *stream, uint64_t offset)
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

static void write_stream_put_records(struct write_stream *stream, const void *bytes, size_t size)
{
	if (stream->failed)
		return;
	if (!write_stream_put(stream, bytes, size))
		size = whole_records_written(stream, bytes, size);
	stream->written += size;
}

static void pack(struct writer *writer)
{
	if (writer->unpacked.size)
		compressor_pack(writer->compressor, &writer->ready, &writer->unpacked);
	writer->unpacked.size = 0;
}

static void flush(struct writer *writer)
{
	pack(writer);
	write_stream_put_records(&writer->stream, writer->ready.bytes, writer->ready.size);
	writer->ready.size = 0;
}

static void rewrite_header(struct writer *writer)
{
	SCOPED(buffer) header = { 0 };

	write_file_header(&header, &writer->layout);
	if (write_stream_seek(&writer->stream, 0) &&
	    write_stream_put(&writer->stream, header.bytes, header.size))
		write_stream_seek(&writer->stream, writer->stream.written);
}

/* Before the first record: makes the header say that the data starts after what is written. */
static void place_data(struct writer *writer)
{
	struct file_layout *layout = &writer->layout;

	flush(writer);
	if (!writer->stream.target.is_file)
		return;
	layout->early_features.offset = layout->attrs.offset + layout->attrs.size;
	layout->early_features.size = writer->stream.written - layout->early_features.offset;
	layout->data.offset = writer->stream.written;
	rewrite_header(writer);
}

static struct buffer *stored_feature(struct writer *writer, enum feature feature)
{
	if (!writer->features[feature])
		writer->features[feature] = xcalloc(1, sizeof(struct buffer));
	return writer->features[feature];
}

static void append_feature(struct writer *writer, enum feature feature, const struct buffer *body)
{
	if (writer->stream.target.is_file)
		buffer_add(stored_feature(writer, feature), body->bytes, body->size);
	if (writer->stream.target.is_file && writer->has_records)
		return;
	pack(writer);
	write_pipe_feature(&writer->ready, feature, body);
	if (!writer->has_records)
		place_data(writer);
}

void writer_set_feature(struct writer *writer, enum feature feature, const struct buffer *body)
{
	stored_feature(writer, feature)->size = 0;
	append_feature(writer, feature, body);
}

void writer_set_extension(struct writer *writer, enum extension_tag tag, uint32_t version,
			  const struct buffer *body)
{
	SCOPED(buffer) section = { 0 };

	buffer_add_u32(&section, tag);
	buffer_add_u32(&section, version);
	buffer_add_u64(&section, body->size);
	buffer_add(&section, body->bytes, body->size);
	buffer_align(&section, 8);
	append_feature(writer, FEATURE_MEMPROF, &section);
}

static void describe_compression(struct writer *writer)
{
	SCOPED(buffer) body = { 0 };

	if (!writer->compressor)
		return;
	compressor_describe(writer->compressor, &body);
	writer_set_feature(writer, FEATURE_COMPRESSED, &body);
}

static bool write_opening(struct writer *writer, const struct events *events, struct error *err)
{
	SCOPED(buffer) opening = { 0 };
	SCOPED(buffer) descriptions = { 0 };

	if (writer->stream.target.is_file) {
		buffer_add_zeros(&opening, FILE_HEADER_BYTES);
		writer->layout.attrs = write_file_attrs(&opening, events);
	} else if (!write_pipe_header(&opening, events, err)) {
		return false;
	}
	if (!write_stream_put(&writer->stream, opening.bytes, opening.size))
		return write_stream_check(&writer->stream, err);
	writer->stream.written = opening.size;
	write_event_descriptions(&descriptions, events);
	writer_set_feature(writer, FEATURE_EVENT_DESC, &descriptions);
	describe_compression(writer);
	return write_stream_check(&writer->stream, err);
}

struct writer *writer_new(const struct writer_options *options, const struct events *events,
			  struct error *err)
{
	struct writer *writer = xcalloc(1, sizeof(*writer));

	if (options->zstd_level)
		writer->compressor = compressor_new(options->zstd_level);
	if (write_target_open(&writer->stream.target, options->path, err) &&
	    write_opening(writer, events, err))
		return writer;
	writer_free(writer);
	return NULL;
}

bool writer_add_records(struct writer *writer, const void *bytes, size_t size, struct error *err)
{
	writer->has_records = true;
	if (size >= FLUSH_BYTES && !writer->compressor) {
		flush(writer);
		write_stream_put_records(&writer->stream, bytes, size);
		return write_stream_check(&writer->stream, err);
	}
	buffer_add(writer->compressor ? &writer->unpacked : &writer->ready, bytes, size);
	if (writer->ready.size + writer->unpacked.size >= FLUSH_BYTES)
		flush(writer);
	return write_stream_check(&writer->stream, err);
}

static struct span add_aux_record(struct writer *writer, const struct aux_piece *piece,
				  uint64_t payload_size)
{
	struct buffer *out = &writer->ready;
	size_t begin = encode_begin(out, RECORD_AUXTRACE, 0);

	buffer_add_u64(out, payload_size);
	buffer_add_u64(out, piece->stream_offset);
	buffer_add_u64(out, piece->reference);
	buffer_add_u32(out, piece->stream);
	buffer_add_u32(out, piece->tid);
	buffer_add_u32(out, piece->cpu);
	encode_end(out, begin, NULL, NULL);
	return (struct span){ writer->stream.written + begin, out->size - begin };
}

static void add_payload(struct writer *writer, const struct aux_piece *piece, size_t padding)
{
	buffer_add(&writer->ready, piece->bytes[0], piece->sizes[0]);
	buffer_add(&writer->ready, piece->bytes[1], piece->sizes[1]);
	buffer_add_zeros(&writer->ready, padding);
	if (writer->ready.size >= FLUSH_BYTES)
		flush(writer);
}

/* Straight from the caller's ring. If it fails, the record that announced it does not count. */
static void put_payload(struct writer *writer, const struct aux_piece *piece, size_t padding,
			struct span record)
{
	static const uint8_t zeros[8];
	struct write_stream *stream = &writer->stream;

	flush(writer);
	if (!stream->failed && write_stream_put(stream, piece->bytes[0], piece->sizes[0]) &&
	    write_stream_put(stream, piece->bytes[1], piece->sizes[1]) &&
	    write_stream_put(stream, zeros, padding))
		stream->written += piece->sizes[0] + piece->sizes[1] + padding;
	else
		stream->written = MIN(stream->written, record.offset);
}

bool writer_add_aux(struct writer *writer, const struct aux_piece *piece, struct error *err)
{
	size_t size = piece->sizes[0] + piece->sizes[1], padding = ROUND_UP(size, 8) - size;

	writer->has_records = true;
	pack(writer);
	struct span record = add_aux_record(writer, piece, size + padding);

	if (writer->stream.target.is_file)
		ARRAY_PUSH(&writer->aux_index, record);
	if (size < COPIED_AUX_BYTES)
		add_payload(writer, piece, padding);
	else
		put_payload(writer, piece, padding, record);
	return write_stream_check(&writer->stream, err);
}

bool writer_flush(struct writer *writer, struct error *err)
{
	flush(writer);
	return write_stream_check(&writer->stream, err);
}

uint64_t writer_bytes_written(const struct writer *writer)
{
	return writer->stream.written + writer->ready.size;
}

static void describe_aux_index(struct writer *writer)
{
	size_t count = writer->aux_index.count;

	while (count && writer->aux_index.items[count - 1].offset >= writer->stream.written)
		count--;
	if (!count)
		return;
	struct buffer *body = stored_feature(writer, FEATURE_AUX_INDEX);

	buffer_add_u64(body, count);
	buffer_add(body, writer->aux_index.items, count * sizeof(struct span));
}

static void finish_file(struct writer *writer)
{
	struct file_layout *layout = &writer->layout;
	struct write_stream *stream = &writer->stream;
	SCOPED(buffer) features = { 0 };

	layout->data.size = stream->written - layout->data.offset;
	describe_aux_index(writer);
	describe_compression(writer);
	write_file_features(&features, layout, writer->features);
	if (write_stream_seek(stream, stream->written) &&
	    write_stream_put(stream, features.bytes, features.size))
		stream->written += features.size;
	else
		memset(layout->feature_bits, 0, sizeof(layout->feature_bits));
	if (ftruncate(stream->target.fd, stream->written))
		write_stream_fail(stream);
	rewrite_header(writer);
}

bool writer_finish(struct writer *writer, struct error *err)
{
	static const struct perf_event_header round = { RECORD_FINISHED_ROUND, 0, sizeof(round) };

	flush(writer);
	/*
	 * In a file, a data size of 0 would say that the writer died. A saved pipe needs a last
	 * record that a reader misses if the file's end is zeros.
	 */
	if (!writer->stream.target.is_file || writer->stream.written == writer->layout.data.offset)
		buffer_add(&writer->ready, &round, sizeof(round));
	writer->has_records = true;
	flush(writer);
	if (writer->stream.target.is_file)
		finish_file(writer);
	return write_stream_check(&writer->stream, err);
}

void writer_free(struct writer *writer)
{
	if (!writer)
		return;
	for (size_t i = 0; i < FEATURE_LIMIT; i++) {
		if (writer->features[i])
			buffer_fini(writer->features[i]);
		free(writer->features[i]);
	}
	ARRAY_FREE(&writer->aux_index);
	buffer_fini(&writer->ready);
	buffer_fini(&writer->unpacked);
	compressor_free(writer->compressor);
	write_target_fini(&writer->stream.target);
	free(writer);
}
