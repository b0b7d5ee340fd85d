// SPDX-License-Identifier: GPL-2.0-only
#include "util/sample/address_sieve.h"

enum {
	MIN_BITS = 1 << 15,
	BITS_PER_LINE = 32
};

void address_sieve_init(struct address_sieve *sieve, size_t line_count, uint32_t line_size)
{
	*sieve = (struct address_sieve){ .bit_count = MIN_BITS,
					 .line_shift = __builtin_ctz(line_size) };
	while (sieve->bit_count < BITS_PER_LINE * line_count)
		sieve->bit_count *= 2;
	sieve->bits = xcalloc(sieve->bit_count / 64, sizeof(*sieve->bits));
}

void address_sieve_add(struct address_sieve *sieve, uint64_t addr)
{
	size_t bit = hash_top_bits(addr >> sieve->line_shift, sieve->bit_count);

	sieve->bits[bit / 64] |= 1ULL << bit % 64;
}

void address_sieve_add_shared(struct address_sieve *sieve, uint64_t file_offset)
{
	sieve->shared_places |= address_sieve_place(sieve, file_offset);
}

void address_sieve_fini(struct address_sieve *sieve)
{
	free(sieve->bits);
	sieve->bits = NULL;
}
