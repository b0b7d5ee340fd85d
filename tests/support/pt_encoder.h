// SPDX-License-Identifier: GPL-2.0-only
/*
 * Appends Intel PT packets and BTS records to a buffer. It takes its numbers from Intel's manual,
 * not from the decoder's headers, so that the two cannot agree by accident.
 */
#pragma once

#include <stdbool.h>

#include "util/base/buffer.h"

/* The low @size bytes of @value, little-endian. */
void pt_put_bytes(struct buffer *out, uint64_t value, size_t size);

/* PSB, TSC unless @ticks is 0, MODE.Exec and PSBEND. */
void pt_put_sync(struct buffer *out, uint64_t ticks);
void pt_put_tsc(struct buffer *out, uint64_t ticks);
void pt_put_tma(struct buffer *out, uint16_t crystal, uint16_t ticks_since);
void pt_put_mtc(struct buffer *out, uint8_t crystal_bits);
void pt_put_cbr(struct buffer *out, uint8_t ratio);
void pt_put_cyc(struct buffer *out, uint64_t cycles);
void pt_put_overflow(struct buffer *out);
/* @form: 1, 2 or 4 for the low 16, 32 or 48 bits; 3 for 48 sign-extended; 6 for all. */
void pt_put_fup(struct buffer *out, unsigned form, uint64_t ip);

/* A PEBS record. A field that is 0 gets no item, and a group without items no block. */
struct pt_put_block {
	uint64_t rip;
	uint64_t ip, counters, ticks;
	uint64_t addr, source, latency, transaction;
	bool short_items; /* of 4 bytes, as in 32-bit code */
	uint64_t fup; /* the address of a FUP after the block's end */
};

void pt_put_fields(struct buffer *out, const struct pt_put_block *block);
#define pt_put_block(out, ...) pt_put_fields((out), &(struct pt_put_block){ __VA_ARGS__ })

void bts_put_branch(struct buffer *out, uint64_t from, uint64_t to, bool predicted);
