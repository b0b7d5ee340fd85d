// SPDX-License-Identifier: GPL-2.0-only
#include "tests/support/pt_encoder.h"

void pt_put_bytes(struct buffer *out, uint64_t value, size_t size)
{
	for (; size; size--, value >>= 8)
		buffer_add_u8(out, value);
}

static void put_extended(struct buffer *out, uint8_t opcode, uint64_t payload, size_t size)
{
	buffer_add_u8(out, 0x02);
	buffer_add_u8(out, opcode);
	pt_put_bytes(out, payload, size);
}

void pt_put_sync(struct buffer *out, uint64_t ticks)
{
	for (int i = 0; i < 8; i++)
		put_extended(out, 0x82, 0, 0);
	if (ticks)
		pt_put_tsc(out, ticks);
	pt_put_bytes(out, 0x0199, 2);
	put_extended(out, 0x23, 0, 0);
}

void pt_put_tsc(struct buffer *out, uint64_t ticks)
{
	pt_put_bytes(out, ticks << 8 | 0x19, 8);
}

void pt_put_tma(struct buffer *out, uint16_t crystal, uint16_t ticks_since)
{
	put_extended(out, 0x73, (uint64_t)ticks_since << 24 | crystal, 5);
}

void pt_put_mtc(struct buffer *out, uint8_t crystal_bits)
{
	pt_put_bytes(out, crystal_bits << 8 | 0x59, 2);
}

void pt_put_cbr(struct buffer *out, uint8_t ratio)
{
	put_extended(out, 0x03, ratio, 2);
}

void pt_put_cyc(struct buffer *out, uint64_t cycles)
{
	buffer_add_u8(out, cycles << 3 | (cycles >> 5 ? 4 : 0) | 3);
	for (cycles >>= 5; cycles; cycles >>= 7)
		buffer_add_u8(out, cycles << 1 | (cycles >> 7 != 0));
}

void pt_put_overflow(struct buffer *out)
{
	put_extended(out, 0xf3, 0, 0);
}

void pt_put_fup(struct buffer *out, unsigned form, uint64_t ip)
{
	buffer_add_u8(out, form << 5 | 0x1d);
	pt_put_bytes(out, ip, form < 3 ? 2 * form : form < 6 ? 6 : 8);
}

static void put_group(struct buffer *out, uint8_t type, bool short_items, const uint64_t items[4])
{
	if (!(items[0] | items[1] | items[2] | items[3]))
		return;
	put_extended(out, 0x63, short_items << 7 | type, 1);
	for (unsigned id = 0; id < 4; id++) {
		if (!items[id])
			continue;
		buffer_add_u8(out, id << 3 | 4);
		pt_put_bytes(out, items[id], short_items ? 4 : 8);
	}
}

void pt_put_fields(struct buffer *out, const struct pt_put_block *block)
{
	put_group(out, 4, false, (uint64_t[4]){ block->ip, block->counters, block->ticks });
	put_group(out, 5, block->short_items,
		  (uint64_t[4]){ block->addr, block->source, block->latency, block->transaction });
	put_group(out, 1, block->short_items, (uint64_t[4]){ 0, block->rip });
	put_extended(out, block->fup ? 0xb3 : 0x33, 0, 0);
	if (block->fup)
		pt_put_fup(out, 6, block->fup);
}

void bts_put_branch(struct buffer *out, uint64_t from, uint64_t to, bool predicted)
{
	pt_put_bytes(out, from, 8);
	pt_put_bytes(out, to, 8);
	pt_put_bytes(out, predicted ? 0x10 : 0, 8);
}
