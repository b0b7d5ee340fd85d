// SPDX-License-Identifier: GPL-2.0-only
/*
 * Appends Arm SPE packets to a buffer. It takes its numbers from the architecture, not from the
 * decoder's headers, so that the two cannot agree by accident.
 */
#pragma once

#include <stdbool.h>

#include "util/base/buffer.h"

void spe_put_padding(struct buffer *out, size_t count);
/* Then pads until @out's size is a multiple of @unit, a power of two from 2 to 16. */
void spe_put_alignment(struct buffer *out, size_t unit);
void spe_put_end(struct buffer *out);
void spe_put_timestamp(struct buffer *out, uint64_t ticks);
/* @size is 1, 2, 4 or 8. */
void spe_put_events(struct buffer *out, uint64_t bits, size_t size);
void spe_put_source(struct buffer *out, uint64_t source, size_t size);
void spe_put_operation(struct buffer *out, unsigned class, uint8_t bits);
/* @index is 0 for the EL1 register, 1 for the EL2 one. */
void spe_put_context(struct buffer *out, unsigned index, uint32_t value);

/* An @index of 8 to 31 gets the two-byte header. So does a lower one with this added. */
enum {
	SPE_PUT_EXTENDED = 0x100
};

/* @index: 0 total, 1 issue, 2 translation. */
void spe_put_counter(struct buffer *out, unsigned index, uint16_t cycles);
/* @index: 0 instruction, 1 branch target, 2 virtual, 3 physical, 4 previous branch target. */
void spe_put_address(struct buffer *out, unsigned index, uint64_t payload);

/* The payload for a code address: non-secure, and EL1 if its top bit is set, else EL0. */
uint64_t spe_code_payload(uint64_t ip);

enum spe_put_kind {
	SPE_PUT_LOAD,
	SPE_PUT_STORE,
	SPE_PUT_BRANCH,
	SPE_PUT_OTHER,
};

/* A record as a core lays it out. A field that is 0 gets no packet. */
struct spe_put_fields {
	enum spe_put_kind kind;
	uint8_t subclass; /* more bits for the operation packet: 0x06 makes an access atomic */
	uint64_t ip, target, addr, phys_addr;
	uint32_t context;
	uint64_t events;
	uint16_t latency, issue_latency, translation_latency;
	bool has_source;
	uint16_t source;
	uint64_t ticks; /* without it, the record closes with an end packet */
	size_t size; /* padded up to this, before the last packet */
};

void spe_put_fields(struct buffer *out, const struct spe_put_fields *fields);
#define spe_put_record(out, ...) spe_put_fields((out), &(struct spe_put_fields){ __VA_ARGS__ })
