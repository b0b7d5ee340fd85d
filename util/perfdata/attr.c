// SPDX-License-Identifier: GPL-2.0-only
#include "util/perfdata/attr.h"

enum {
	FLAGS_OFFSET = 40
};

/* The width of each field, from type to config3. Any later ones are taken to be 8 bytes wide. */
static const uint8_t field_widths[] = { 4, 4, 8, 8, 8, 8, 8, 4, 4, 8, 8, 8,
					8, 4, 4, 8, 4, 2, 2, 4, 4, 8, 8 };

static void reverse_bytes(uint8_t *bytes, size_t size)
{
	for (size_t i = 0; i < size / 2; i++) {
		uint8_t first = bytes[i];

		bytes[i] = bytes[size - 1 - i];
		bytes[size - 1 - i] = first;
	}
}

/* Bit-fields fill the same bytes in both orders, but each byte from its other end. */
static void reverse_bits(uint8_t *bytes, size_t size)
{
	for (size_t i = 0; i < size; i++) {
		uint8_t reversed = 0;

		for (int bit = 0; bit < 8; bit++)
			reversed |= (bytes[i] >> bit & 1) << (7 - bit);
		bytes[i] = reversed;
	}
}

static void swap_fields(struct perf_event_attr *attr)
{
	for (size_t at = 0, field = 0; at < sizeof(*attr); field++) {
		size_t width = field < COUNT_OF(field_widths) ? field_widths[field] : 8;

		if (at == FLAGS_OFFSET)
			reverse_bits((uint8_t *)attr + at, width);
		else
			reverse_bytes((uint8_t *)attr + at, width);
		at += width;
	}
	/* The only field of two bits: its own were reversed too. */
	attr->precise_ip = (attr->precise_ip >> 1 | attr->precise_ip << 1) & 3;
}

void attr_parse(struct perf_event_attr *attr, struct cursor in)
{
	size_t size = MIN(in.left, sizeof(*attr));

	memset(attr, 0, sizeof(*attr));
	if (size)
		memcpy(attr, in.next, size);
	if (in.swapped)
		swap_fields(attr);
	attr->size = size;
}

uint32_t attr_recorded_size(struct cursor in)
{
	cursor_u32(&in);
	uint32_t size = cursor_u32(&in);

	return size ? size : PERF_ATTR_SIZE_VER0;
}
