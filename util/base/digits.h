// SPDX-License-Identifier: GPL-2.0-only
/* Numbers as text, for output of millions of lines, where printf() takes most of the time. */
#pragma once

#include <stdint.h>
#include <string.h>

enum {
	DIGITS_MAX = 20
};

/* Both write no NUL, and return the end. This one writes exactly @count lower-case digits. */
static inline char *digits_hex(char *out, uint64_t number, unsigned count)
{
	for (unsigned at = count; at--; number >>= 4)
		out[at] = "0123456789abcdef"[number & 15];
	return out + count;
}

static inline char *digits_decimal(char *out, uint64_t number)
{
	char *end = out + 1;

	for (uint64_t rest = number; rest >= 10; rest /= 10)
		end++;
	for (char *at = end; at > out; number /= 10)
		*--at = '0' + number % 10;
	return end;
}
