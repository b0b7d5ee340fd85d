// SPDX-License-Identifier: GPL-2.0-only
#include "util/perfdata/write/write_header.h"

#include "util/perfdata/write/encode.h"

#define MAGIC UINT64_C(0x32454c4946524550)

enum {
	ATTR_BYTES = 128, /* the most that perf 6.1 accepts */
	PIPE_HEADER_BYTES = 16,
	FEATURES_OF_PERF_6_1 = 32,
	PIECE_BYTES = 65504, /* what a record holds after a header of up to 24 bytes */
	PIPE_ID_LIMIT = (PIECE_BYTES - ATTR_BYTES) / sizeof(uint64_t),
};

static void add_span(struct buffer *out, struct span span)
{
	buffer_add_u64(out, span.offset);
	buffer_add_u64(out, span.size);
}

static void add_attr(struct buffer *out, const struct event *event)
{
	union {
		struct perf_event_attr attr;
		uint8_t bytes[ATTR_BYTES];
	} padded = { .bytes = { 0 } };

	memcpy(&padded, &event->attr, sizeof(event->attr));
	padded.attr.size = ATTR_BYTES;
	buffer_add(out, padded.bytes, ATTR_BYTES);
}

static size_t ids_size(const struct event *event)
{
	return event->ids.count * sizeof(uint64_t);
}

void write_file_header(struct buffer *out, const struct file_layout *layout)
{
	buffer_add_u64(out, MAGIC);
	buffer_add_u64(out, FILE_HEADER_BYTES);
	buffer_add_u64(out, ATTR_BYTES + sizeof(struct span));
	add_span(out, layout->attrs);
	add_span(out, layout->data);
	add_span(out, layout->early_features);
	buffer_add(out, layout->feature_bits, sizeof(layout->feature_bits));
}

struct span write_file_attrs(struct buffer *out, const struct events *events)
{
	uint64_t ids_at = out->size;

	ARRAY_FOR_EACH(event, &events->list)
		buffer_add(out, event->ids.items, ids_size(event));
	uint64_t attrs_at = out->size;

	ARRAY_FOR_EACH(event, &events->list) {
		add_attr(out, event);
		add_span(out, (struct span){ ids_at, ids_size(event) });
		ids_at += ids_size(event);
	}
	return (struct span){ attrs_at, out->size - attrs_at };
}

/*
 * The event descriptions lie last. They never end in many zeros, as other sections may, so a reader
 * can tell a whole file from one whose last blocks did not reach the disk.
 */
void write_file_features(struct buffer *out, struct file_layout *layout,
			 struct buffer *const features[FEATURE_LIMIT])
{
	const struct buffer *last = features[FEATURE_EVENT_DESC];
	uint64_t at = layout->data.offset + layout->data.size, end = at;

	for (unsigned i = 0; i < FEATURE_LIMIT; i++) {
		at += features[i] ? sizeof(struct span) : 0;
		end += features[i] ? sizeof(struct span) + features[i]->size : 0;
	}
	for (unsigned i = 0; i < FEATURE_LIMIT; i++) {
		if (!features[i])
			continue;
		layout->feature_bits[i / 64] |= UINT64_C(1) << i % 64;
		add_span(out, (struct span){ features[i] == last ? end - last->size : at,
					     features[i]->size });
		at += features[i] == last ? 0 : features[i]->size;
	}
	for (unsigned i = 0; i < FEATURE_LIMIT; i++)
		if (features[i] && features[i] != last)
			buffer_add(out, features[i]->bytes, features[i]->size);
	buffer_add(out, last->bytes, last->size);
}

bool write_pipe_header(struct buffer *out, const struct events *events, struct error *err)
{
	buffer_add_u64(out, MAGIC);
	buffer_add_u64(out, PIPE_HEADER_BYTES);
	ARRAY_FOR_EACH(event, &events->list) {
		if (event->ids.count > PIPE_ID_LIMIT) {
			error_set(err, "an event has %zu ids, and a pipe can describe only %d",
				  event->ids.count, PIPE_ID_LIMIT);
			return error_remedy(err, "write to a file instead");
		}
		size_t begin = encode_begin(out, RECORD_HEADER_ATTR, 0);

		add_attr(out, event);
		buffer_add(out, event->ids.items, ids_size(event));
		encode_end(out, begin, NULL, NULL);
	}
	return true;
}

/* The feature is a run of records already, but with no type. */
static void add_build_id_records(struct buffer *out, const struct buffer *body)
{
	struct cursor in = cursor_of(body->bytes, body->size, false);
	struct record record;

	while (record_next(&in, &record)) {
		size_t begin = encode_begin(out, RECORD_BUILD_ID, record.misc);

		buffer_add(out, record.body.next, MIN(record.body.left, PIECE_BYTES));
		encode_end(out, begin, NULL, NULL);
	}
}

static void add_tracing_data(struct buffer *out, const struct buffer *body)
{
	size_t begin = encode_begin(out, RECORD_TRACING_DATA, 0), size = ROUND_UP(body->size, 8);

	buffer_add_u32(out, size);
	encode_end(out, begin, NULL, NULL);
	buffer_add(out, body->bytes, body->size);
	buffer_add_zeros(out, size - body->size);
}

static void add_carriers(struct buffer *out, enum feature feature, const struct buffer *body)
{
	for (size_t at = 0; at < body->size; at += PIECE_BYTES) {
		size_t begin = encode_begin(out, RECORD_HEADER_EVENT_TYPE, 0);
		size_t size = MIN(body->size - at, PIECE_BYTES);

		buffer_add_u64(out, CARRIER_MAGIC);
		buffer_add_u32(out, feature);
		buffer_add_u32(out, size);
		buffer_add(out, body->bytes + at, size);
		encode_end(out, begin, NULL, NULL);
	}
}

static void add_feature_record(struct buffer *out, enum feature feature, const struct buffer *body)
{
	size_t begin = encode_begin(out, RECORD_HEADER_FEATURE, 0);

	buffer_add_u64(out, feature);
	buffer_add(out, body->bytes, body->size);
	encode_end(out, begin, NULL, NULL);
}

void write_pipe_feature(struct buffer *out, enum feature feature, const struct buffer *body)
{
	if (feature == FEATURE_BUILD_ID)
		add_build_id_records(out, body);
	else if (feature == FEATURE_TRACING_DATA)
		add_tracing_data(out, body);
	else if ((unsigned)feature >= FEATURES_OF_PERF_6_1 || body->size > PIECE_BYTES)
		add_carriers(out, feature, body);
	else
		add_feature_record(out, feature, body);
}

void write_event_descriptions(struct buffer *out, const struct events *events)
{
	buffer_add_u32(out, events->list.count);
	buffer_add_u32(out, ATTR_BYTES);
	ARRAY_FOR_EACH(event, &events->list) {
		add_attr(out, event);
		buffer_add_u32(out, event->ids.count);
		encode_string(out, event->name ? event->name : "");
		buffer_add(out, event->ids.items, ids_size(event));
	}
}
