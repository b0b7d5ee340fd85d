// SPDX-License-Identifier: GPL-2.0-only
#include "util/machine/tracing_data.h"

#include <unistd.h>

#define HOST_IS_BIG_ENDIAN (__BYTE_ORDER__ == __ORDER_BIG_ENDIAN__)

static const char magic[] = { 0x17, 0x08, 0x44, 't', 'r', 'a', 'c', 'i', 'n', 'g' };

static struct cursor take_text(struct cursor *in)
{
	return cursor_take(in, 1, cursor_u64(in));
}

static struct cursor take_named_text(struct cursor *in, const char *name)
{
	if (strcmp(cursor_string(in), name) != 0)
		cursor_bytes(in, UINT64_MAX);
	return take_text(in);
}

static void parse_system(struct tracing_data *data, const char *system, struct cursor *in)
{
	for (uint32_t left = cursor_u32(in); left && !in->overran; left--) {
		struct tracing_format format = { system, take_text(in) };

		if (format.text.left)
			ARRAY_PUSH(&data->formats, format);
	}
}

bool tracing_data_parse(struct tracing_data *data, const struct buffer *body)
{
	struct cursor in = cursor_of(body->bytes, body->size, false);
	const uint8_t *start = cursor_bytes(&in, sizeof(magic));

	if (!start || memcmp(start, magic, sizeof(magic)) != 0)
		return false;
	cursor_string(&in); /* the version: later ones only append */
	data->big_endian = cursor_u8(&in);
	in.swapped = data->big_endian != HOST_IS_BIG_ENDIAN;
	data->long_size = cursor_u8(&in);
	cursor_u32(&in); /* the page size */
	data->header_page = take_named_text(&in, "header_page");
	data->header_event = take_named_text(&in, "header_event");
	parse_system(data, "ftrace", &in);
	for (uint32_t left = cursor_u32(&in); left && !in.overran; left--)
		parse_system(data, cursor_string(&in), &in);
	cursor_bytes(&in, cursor_u32(&in)); /* kallsyms, in old files */
	data->strings = cursor_take(&in, 1, cursor_u32(&in));
	return !in.overran;
}

static void add_string(struct buffer *body, const char *text)
{
	buffer_add(body, text, strlen(text) + 1);
}

static void add_text(struct buffer *body, struct cursor text)
{
	buffer_add_u64(body, text.left);
	buffer_add(body, text.next, text.left);
}

static void add_header(struct buffer *body, const struct tracing_data *data)
{
	buffer_add(body, magic, sizeof(magic));
	add_string(body, "0.6");
	buffer_add_u8(body, HOST_IS_BIG_ENDIAN);
	buffer_add_u8(body, sizeof(long));
	buffer_add_u32(body, sysconf(_SC_PAGESIZE));
	add_string(body, "header_page");
	add_text(body, data->header_page);
	add_string(body, "header_event");
	add_text(body, data->header_event);
}

void tracing_data_encode(struct buffer *body, const struct tracing_data *data)
{
	add_header(body, data);
	buffer_add_u32(body, 0); /* ftrace's own events */
	/* A system may be named again, so each format is a system of one. */
	buffer_add_u32(body, data->formats.count);
	ARRAY_FOR_EACH(format, &data->formats) {
		add_string(body, format->system);
		buffer_add_u32(body, 1);
		add_text(body, format->text);
	}
	buffer_add_u32(body, 0); /* kallsyms */
	buffer_add_u32(body, data->strings.left);
	buffer_add(body, data->strings.next, data->strings.left);
	buffer_add_u64(body, 0); /* ftrace's saved command names */
}

void tracing_data_fini(struct tracing_data *data)
{
	ARRAY_FREE(&data->formats);
}
