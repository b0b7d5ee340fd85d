// SPDX-License-Identifier: GPL-2.0-only
/* What makes two addresses the same cache line. */
#pragma once

#include "util/sample/mem_sample.h"

/* Private memory is an owner's address, shared memory a file's offset, the kernel's an address. */
struct line_key {
	uint64_t space;
	uint64_t position;
};

enum space_kind {
	SPACE_OF_OWNER,
	SPACE_OF_PID, /* of a process that no record mentions */
	SPACE_OF_SHARED_MEMORY,
};

static inline uint64_t line_space(enum space_kind kind, uint32_t id)
{
	return (uint64_t)kind << 32 | id;
}

static inline bool line_key_is_shared(const struct line_key *key)
{
	return key->space >> 32 == SPACE_OF_SHARED_MEMORY;
}

/* The key of the very byte that a located sample names. */
static inline struct line_key byte_key_of(const struct mem_sample *sample)
{
	const struct mapping *data = sample->data;

	if (data && data->shared && data->backing->memory)
		return (struct line_key){ line_space(SPACE_OF_SHARED_MEMORY, data->backing->memory),
					  mapping_file_offset(data, sample->addr) };
	if (sample->owner == OWNER_UNKNOWN && !is_kernel_address(sample->addr))
		return (struct line_key){ line_space(SPACE_OF_PID, sample->pid), sample->addr };
	return (struct line_key){ line_space(SPACE_OF_OWNER, is_kernel_address(sample->addr) ?
								     OWNER_KERNEL :
								     sample->owner),
				  sample->addr };
}

static inline struct line_key line_key_round(struct line_key key, uint32_t line_size)
{
	key.position &= ~(uint64_t)(line_size - 1);
	return key;
}

static inline struct line_key line_key_of(const struct mem_sample *sample, uint32_t line_size)
{
	return line_key_round(byte_key_of(sample), line_size);
}

/* An access of unknown size is taken to be at most a word. */
enum {
	LARGEST_ASSUMED_SIZE = 8
};

/* Whether the access may end in the next line. */
static inline bool sample_may_straddle(const struct mem_sample *sample, uint32_t line_size)
{
	return (sample->addr & (line_size - 1)) +
		       (sample->size ? sample->size : LARGEST_ASSUMED_SIZE) >
	       line_size;
}

/* Where the samples name no CPU, each thread is taken to have one of its own. */
static inline uint32_t sample_cpu_or_thread(const struct mem_sample *sample)
{
	return sample->cpu >= 0 ? sample->cpu : sample->tid;
}

static inline int line_key_compare(const struct line_key *a, const struct line_key *b)
{
	return a->space != b->space ? COMPARE(a->space, b->space) :
				      COMPARE(a->position, b->position);
}
