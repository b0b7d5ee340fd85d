// SPDX-License-Identifier: GPL-2.0-only
/* How each language asks for alignment. Every function appends a phrase. */
#pragma once

#include "util/analysis/advice/advice_layout.h"

/* Whether the user can change the alignment in the type's own declaration. */
static inline bool is_users_struct(const struct data_type *type)
{
	return type && (type->kind == TYPE_STRUCT || type->kind == TYPE_UNION) && !type->is_library;
}

static inline uint64_t whole_lines(const struct layout_advice *advice, uint64_t size)
{
	return ROUND_UP(size, advice->line_size);
}

/* Whether @object comes from an allocator that does not look at its type's alignment. */
bool needs_aligned_allocation(const struct layout_advice *advice, const struct line_object *object);

/* "put alignas(64) on @what", which are variables or members. */
void say_align_declarations(const struct layout_advice *advice, const char *what);

/* Makes a value of @type fill whole lines: in its declaration, or else by a wrapper. */
void say_align_type(const struct layout_advice *advice, const struct data_type *type);

/* " (16 -> 64 bytes@suffix)" */
void say_sizes(const struct layout_advice *advice, uint64_t before, uint64_t after,
	       const char *suffix);

/* "allocate @what with aligned_alloc(64, 128) at server.c:20". @size is 0 if unknown. */
void say_allocate_aligned(const struct layout_advice *advice, const struct line_object *object,
			  const char *what, uint64_t size);

/* Adds to "a, b and c": @left more will follow. */
void say_list_item(struct buffer *list, const char *item, size_t left);
