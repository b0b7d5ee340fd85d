// SPDX-License-Identifier: GPL-2.0-only
/* Numbers as text, for output of millions of lines, where printf() takes most of the time. */
#pragma once

#include <endian.h>
#include <stdint.h>
#include <string.h>

enum {
	DIGITS_MAX = 20
};

/* Spreads the nibbles over the bytes, and adds 'a' - '0' - 10 more to those above 9. */
static inline uint64_t eight_hex_digits(uint32_t number)
{
	const uint64_t ones = UINT64_MAX / 0xff;
	uint64_t bytes = number;

	bytes = (bytes | bytes << 16) & 0x0000ffff0000ffff;
	bytes = (bytes | bytes << 8) & 0x00ff00ff00ff00ff;
	bytes = (bytes | bytes << 4) & ones * 0xf;
	return htobe64(bytes + ones * '0' + ((bytes + ones * 6) >> 4 & ones) * ('a' - '0' - 10));
}

/* Both write no NUL, and return the end. This one writes all 16 digits, in lower case. */
static inline char *digits_hex(char *out, uint64_t number)
{
	uint64_t halves[] = { eight_hex_digits(number >> 32), eight_hex_digits(number) };

	return mempcpy(out, halves, sizeof(halves));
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
