// SPDX-License-Identifier: GPL-2.0-only
/*
 * A streaming JSON writer, whose output is valid UTF-8 and harmless on a terminal whatever it is
 * given. Start with `struct json json = { file };`. @key is a literal inside an object and NULL
 * elsewhere. A value at the top level ends its line, so several make JSON Lines. One thread.
 */
#pragma once

#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>

enum {
	JSON_SCHEMA = 1 /* the "schema" of every report */
};

struct json {
	FILE *out;
	unsigned depth;
	bool needs_comma, needs_newline;
};

void json_begin_object(struct json *json, const char *key);
void json_end_object(struct json *json);
void json_begin_array(struct json *json, const char *key);
void json_end_array(struct json *json);

void json_null(struct json *json, const char *key);
void json_bool(struct json *json, const char *key, bool value);
void json_u64(struct json *json, const char *key, uint64_t value);
void json_i64(struct json *json, const char *key, int64_t value);
/* A string such as "0x7f00". */
void json_hex(struct json *json, const char *key, uint64_t value);
/* null unless @value is finite. */
void json_double(struct json *json, const char *key, double value);
/* null if @text is NULL. A byte that is not UTF-8 becomes U+FFFD. */
void json_string(struct json *json, const char *key, const char *text);

/* Starts the next value on a new line, for readers and for grep. */
void json_break(struct json *json);
