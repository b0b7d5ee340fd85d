// SPDX-License-Identifier: GPL-2.0-only
/*
 * A run of machine code that has been decoded from end to end, so that we know where its
 * instructions start and which of them can be reached by a jump.
 */
#pragma once

#include "util/record/soft/image.h"
#include "util/symbol/instruction.h"

/* Where code comes from. Its addresses are the image's, or without one the process's. */
struct code_source {
	const struct instruction_set *set;
	const struct image *image; /* NULL to read the process */
	int32_t tid;
	uint64_t bias; /* add it to get the address in the process */
	struct address_range mapped;
};

size_t code_source_read(const struct code_source *source, uint64_t addr, void *bytes, size_t size);

enum code_mark {
	MARK_START = 1,
	MARK_TARGET = 2, /* control may come here from elsewhere than the instruction before */
	MARK_FOLLOWS = 4, /* control may come here from the instruction before */
};

struct function {
	struct address_range range;
	uint8_t *bytes, *marks; /* one of each for every address */
	bool has_hidden_targets; /* any instruction may be a target */
	ARRAY(uint64_t) exits; /* the targets outside it */
};

/* The range is cut to what can be read. */
void function_init(struct function *function, const struct code_source *source,
		   struct address_range range);

/* Marks a target inside the function, and lists one outside it. */
void function_add_target(struct function *function, uint64_t target);

static inline bool function_has_mark(const struct function *function, uint64_t addr,
				     enum code_mark mark)
{
	return range_has(function->range, addr) &&
	       (function->marks[addr - function->range.start] & mark);
}

/*
 * The first of up to @most instructions that are sure to have run just before @ip; else @ip.
 * With @in_sequence, the caller knows that no jump led to @ip itself.
 */
uint64_t function_walk_back(const struct function *function, uint64_t ip, unsigned most,
			    bool in_sequence);

bool function_decode(const struct function *function, const struct instruction_set *set,
		     uint64_t addr, struct instruction *out);

void function_fini(struct function *function);
