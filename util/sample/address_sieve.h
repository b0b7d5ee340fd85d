// SPDX-License-Identifier: GPL-2.0-only
/*
 * Rules out, from the virtual address alone, most samples that cannot be on some set of lines.
 * Later passes want a small part of the samples, and one bit test spares the rest their decoding.
 */
#pragma once

#include "util/base/hash.h"

enum {
	SIEVE_PAGE_SIZE = 4096
};

struct address_sieve {
	uint64_t *bits;
	uint64_t bit_count;
	unsigned line_shift;
	/* Shared memory can lie at any address, but keeps its place in the page. A bit a line. */
	uint64_t shared_places;
};

void address_sieve_init(struct address_sieve *sieve, size_t line_count, uint32_t line_size);
void address_sieve_add(struct address_sieve *sieve, uint64_t addr);
void address_sieve_add_shared(struct address_sieve *sieve, uint64_t file_offset);

static inline uint64_t address_sieve_place(const struct address_sieve *sieve, uint64_t addr)
{
	return 1ULL << (addr % SIEVE_PAGE_SIZE >> sieve->line_shift) % 64;
}

/* Thread-safe. */
static inline bool address_sieve_passes(const struct address_sieve *sieve, uint64_t addr)
{
	size_t bit = hash_top_bits(addr >> sieve->line_shift, sieve->bit_count);

	return (sieve->bits[bit / 64] >> bit % 64 & 1) ||
	       (sieve->shared_places && sieve->shared_places & address_sieve_place(sieve, addr));
}

void address_sieve_fini(struct address_sieve *sieve);
