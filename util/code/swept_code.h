// SPDX-License-Identifier: GPL-2.0-only
/*
 * A run of machine code that has been decoded from end to end, so that we know where its
 * instructions start and which of them can be reached by a jump.
 */
#pragma once

#include "util/code/code_block.h"
#include "util/code/image.h"

/* Where code comes from. Its addresses are the image's, or without one the process's. */
struct code_source {
	const struct instruction_set *set;
	const struct image *image; /* NULL to read the process */
	/* Returns how many bytes of the running process were readable. */
	size_t (*read_thread)(int32_t tid, uint64_t addr, void *bytes, size_t size);
	int32_t tid;
	uint64_t bias; /* add it to get the address in the process */
	struct address_range mapped;
};

size_t code_source_read(const struct code_source *source, uint64_t addr, void *bytes, size_t size);

enum code_mark {
	MARK_START = 1,
	MARK_FOLLOWS = 2, /* control may come here from the instruction before */
	MARK_JUMPED_TO = 4, /* forwards */
	MARK_BRANCHED_TO = 8, /* by a way that may take time itself: see note_jump() */
	MARK_LOOPED_TO = 16, /* backwards, or through a table */
	MARK_DATA = 32, /* padding, or no instruction */
	MARK_TARGET = MARK_JUMPED_TO | MARK_BRANCHED_TO | MARK_LOOPED_TO,
};

struct swept_code {
	struct address_range range;
	uint8_t *bytes, *marks; /* one of each for every address */
	bool has_hidden_targets; /* any instruction may be a target */
	ARRAY(uint64_t) exits; /* the targets outside it */
};

/* The range is cut to what can be read. */
void swept_code_init(struct swept_code *code, const struct code_source *source,
		     struct address_range range);

/* Marks a target inside the code, and lists one outside it. */
void swept_code_add_target(struct swept_code *code, uint64_t target, enum code_mark mark);

enum join swept_code_join(const struct swept_code *code, const struct instruction_set *set,
			  uint64_t ip);

/*
 * The first of up to @max_steps instructions that are sure to have run just before @ip; else @ip.
 * With @in_sequence, the caller knows that no jump led to @ip itself.
 */
uint64_t swept_code_walk_back(const struct swept_code *code, uint64_t ip, unsigned max_steps,
			      bool in_sequence);

bool swept_code_decode(const struct swept_code *code, const struct instruction_set *set,
		       uint64_t addr, struct instruction *out);

void swept_code_fini(struct swept_code *code);
