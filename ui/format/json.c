// SPDX-License-Identifier: GPL-2.0-only
#include "ui/format/json.h"

#include <math.h>
#include <string.h>

#include "ui/format/escape.h"

static void put_text(struct json *json, const char *text)
{
	while (*text)
		putc_unlocked(*text++, json->out);
}

static void begin_value(struct json *json, const char *key)
{
	if (json->needs_comma)
		put_text(json, json->needs_newline ? "," : ", ");
	if (json->needs_newline && json->depth)
		put_text(json, "\n");
	json->needs_comma = json->needs_newline = false;
	if (!key)
		return;
	put_text(json, "\"");
	put_text(json, key);
	put_text(json, "\": ");
}

static void end_value(struct json *json, const char *last)
{
	put_text(json, last);
	json->needs_comma = json->depth;
	if (!json->depth)
		put_text(json, "\n");
}

static void begin_group(struct json *json, const char *key, const char *bracket)
{
	begin_value(json, key);
	put_text(json, bracket);
	json->depth++;
}

static void end_group(struct json *json, const char *bracket)
{
	json->depth--;
	end_value(json, bracket);
}

static inline void put_number(struct json *json, uint64_t value, unsigned base)
{
	char digits[24];
	char *first = digits + sizeof(digits) - 1;

	*first = '\0';
	do
		*--first = "0123456789abcdef"[value % base];
	while (value /= base);
	put_text(json, first);
}

/* Returns the number of bytes that it took. */
static size_t put_special(struct json *json, const char *text)
{
	uint32_t code;
	size_t length = utf8_decode(text, &code);

	if (!length)
		put_text(json, "\\ufffd");
	else if (code == '"' || code == '\\')
		fprintf(json->out, "\\%c", *text);
	else if (acts_on_terminal(code))
		fprintf(json->out, "\\u%04x", code);
	else
		fwrite_unlocked(text, 1, length, json->out);
	return MAX(length, 1);
}

void json_begin_object(struct json *json, const char *key)
{
	begin_group(json, key, "{");
}

void json_end_object(struct json *json)
{
	end_group(json, "}");
}

void json_begin_array(struct json *json, const char *key)
{
	begin_group(json, key, "[");
}

void json_end_array(struct json *json)
{
	end_group(json, "]");
}

void json_null(struct json *json, const char *key)
{
	begin_value(json, key);
	end_value(json, "null");
}

void json_bool(struct json *json, const char *key, bool value)
{
	begin_value(json, key);
	end_value(json, value ? "true" : "false");
}

void json_u64(struct json *json, const char *key, uint64_t value)
{
	begin_value(json, key);
	put_number(json, value, 10);
	end_value(json, "");
}

void json_i64(struct json *json, const char *key, int64_t value)
{
	begin_value(json, key);
	put_text(json, value < 0 ? "-" : "");
	put_number(json, value < 0 ? -(uint64_t)value : (uint64_t)value, 10);
	end_value(json, "");
}

void json_hex(struct json *json, const char *key, uint64_t value)
{
	begin_value(json, key);
	put_text(json, "\"0x");
	put_number(json, value, 16);
	end_value(json, "\"");
}

void json_double(struct json *json, const char *key, double value)
{
	char text[32] = "null";

	if (isfinite(value))
		snprintf(text, sizeof(text), "%.9g", value);
	begin_value(json, key);
	end_value(json, text);
}

void json_string(struct json *json, const char *key, const char *text)
{
	if (!text) {
		json_null(json, key);
		return;
	}
	begin_value(json, key);
	put_text(json, "\"");
	while (*text) {
		uint8_t byte = *text;

		if (byte >= ' ' && byte <= '~' && byte != '"' && byte != '\\')
			putc_unlocked(*text++, json->out);
		else
			text += put_special(json, text);
	}
	end_value(json, "\"");
}

void json_break(struct json *json)
{
	json->needs_newline = true;
}
