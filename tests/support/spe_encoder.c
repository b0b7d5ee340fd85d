// SPDX-License-Identifier: GPL-2.0-only
#include "tests/support/spe_encoder.h"

#include <endian.h>
#include <string.h>

#define LOW_56_BITS (UINT64_MAX >> 8)
#define NON_SECURE (UINT64_C(1) << 63)

static void put_packet(struct buffer *out, uint8_t header, uint64_t payload, size_t size)
{
	uint8_t *bytes = buffer_extend(out, 1 + size);
	uint64_t little = htole64(payload);

	bytes[0] = header | __builtin_ctzl(size) << 4;
	memcpy(bytes + 1, &little, size);
}

static void put_indexed(struct buffer *out, uint8_t header, unsigned index, uint64_t payload,
			size_t size)
{
	if (index > 7)
		buffer_add_u8(out, 0x20 | (index >> 3 & 3));
	put_packet(out, header | (index & 7), payload, size);
}

void spe_put_padding(struct buffer *out, size_t count)
{
	buffer_add_zeros(out, count);
}

void spe_put_alignment(struct buffer *out, size_t unit)
{
	size_t end = ROUND_UP(out->size + 1, unit);

	buffer_add_u8(out, 0x20 | (__builtin_ctzl(unit) - 1));
	buffer_add_zeros(out, MAX(end - out->size, 1));
}

void spe_put_end(struct buffer *out)
{
	buffer_add_u8(out, 0x01);
}

void spe_put_timestamp(struct buffer *out, uint64_t ticks)
{
	put_packet(out, 0x41, ticks, 8);
}

void spe_put_events(struct buffer *out, uint64_t bits, size_t size)
{
	put_packet(out, 0x42, bits, size);
}

void spe_put_source(struct buffer *out, uint64_t source, size_t size)
{
	put_packet(out, 0x43, source, size);
}

void spe_put_operation(struct buffer *out, unsigned class, uint8_t bits)
{
	put_packet(out, 0x48 | class, bits, 1);
}

void spe_put_context(struct buffer *out, unsigned index, uint32_t value)
{
	put_packet(out, 0x44 | index, value, 4);
}

void spe_put_counter(struct buffer *out, unsigned index, uint16_t cycles)
{
	put_indexed(out, 0x88, index, cycles, 2);
}

void spe_put_address(struct buffer *out, unsigned index, uint64_t payload)
{
	put_indexed(out, 0x80, index, payload, 8);
}

uint64_t spe_code_payload(uint64_t ip)
{
	return (ip & LOW_56_BITS) | NON_SECURE | ip >> 63 << 61;
}

static void put_operation(struct buffer *out, const struct spe_put_fields *fields)
{
	static const uint8_t classes[] = {
		[SPE_PUT_OTHER] = 0, [SPE_PUT_LOAD] = 1, [SPE_PUT_STORE] = 1, [SPE_PUT_BRANCH] = 2
	};

	spe_put_operation(out, classes[fields->kind],
			  fields->subclass | (fields->kind == SPE_PUT_STORE));
}

static void put_counter_if_set(struct buffer *out, unsigned index, uint16_t cycles)
{
	if (cycles)
		spe_put_counter(out, index, cycles);
}

static void put_data(struct buffer *out, const struct spe_put_fields *fields)
{
	if (fields->addr)
		spe_put_address(out, 2, fields->addr);
	put_counter_if_set(out, 2, fields->translation_latency);
	if (fields->phys_addr)
		spe_put_address(out, 3, fields->phys_addr | NON_SECURE);
	if (fields->has_source)
		spe_put_source(out, fields->source, fields->source > UINT8_MAX ? 2 : 1);
}

void spe_put_fields(struct buffer *out, const struct spe_put_fields *fields)
{
	size_t end = out->size + fields->size, closing = fields->ticks ? 9 : 1;

	if (fields->ip)
		spe_put_address(out, 0, spe_code_payload(fields->ip));
	if (fields->context)
		spe_put_context(out, 1, fields->context);
	put_operation(out, fields);
	if (fields->events)
		spe_put_events(out, fields->events, fields->events > UINT16_MAX ? 4 : 2);
	put_counter_if_set(out, 1, fields->issue_latency);
	put_counter_if_set(out, 0, fields->latency);
	if (fields->target)
		spe_put_address(out, 1, spe_code_payload(fields->target));
	put_data(out, fields);
	if (out->size + closing < end)
		spe_put_padding(out, end - closing - out->size);
	if (fields->ticks)
		spe_put_timestamp(out, fields->ticks);
	else
		spe_put_end(out);
}
