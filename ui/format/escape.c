// SPDX-License-Identifier: GPL-2.0-only
#include "ui/format/escape.h"

#include <stdarg.h>

#include "util/base/alloc.h"
#include "util/base/scoped.h"

size_t utf8_decode(const char *text, uint32_t *code)
{
	static const uint32_t smallest[] = { 0, 0, 0x80, 0x800, 0x10000 };
	const uint8_t *bytes = (const uint8_t *)text;

	*code = bytes[0];
	if (bytes[0] < 0x80)
		return bytes[0] != 0;
	if (bytes[0] < 0xc0 || bytes[0] > 0xf4)
		return 0;
	size_t length = 2 + (bytes[0] >= 0xe0) + (bytes[0] >= 0xf0);

	*code &= 0x7f >> length;
	for (size_t i = 1; i < length; i++) {
		if ((bytes[i] & 0xc0) != 0x80)
			return 0;
		*code = *code << 6 | (bytes[i] & 0x3f);
	}
	bool surrogate = *code >= 0xd800 && *code < 0xe000;

	return *code < smallest[length] || *code > 0x10ffff || surrogate ? 0 : length;
}

bool acts_on_terminal(uint32_t code)
{
	return code < 0x20 || (code >= 0x7f && code < 0xa0) || (code >= 0x2028 && code <= 0x202e) ||
	       (code >= 0x2066 && code <= 0x2069);
}

void escape_terminal(struct buffer *out, const char *text)
{
	const char *plain = text;

	while (*text) {
		uint32_t code;
		size_t length = utf8_decode(text, &code);

		if (length && !acts_on_terminal(code)) {
			text += length;
			continue;
		}
		buffer_add(out, plain, text - plain);
		buffer_printf(out, "\\x%02x", (uint8_t)*text++);
		plain = text;
	}
	buffer_add(out, plain, text - plain);
}

void escape_print_line(FILE *out, const char *prefix, const char *format, ...)
{
	SCOPED(buffer) safe = { 0 };
	va_list args;

	va_start(args, format);
	SCOPED_FREE char *text = xvasprintf(format, args);

	va_end(args);
	escape_terminal(&safe, text);
	fprintf(out, "%s%s\n", prefix, buffer_text(&safe));
}
