// SPDX-License-Identifier: GPL-2.0-only
/* Memory that is released all at once and never moves. A zeroed arena is empty. One thread. */
#pragma once

#include <stdarg.h>
#include <stddef.h>

#include "util/base/alloc.h"

struct arena {
	struct arena_block *blocks;
	char *next;
	size_t left;
};

/* Zeroed, and aligned for any type. */
void *arena_alloc(struct arena *arena, size_t count, size_t size) NEVER_NULL;
#define ARENA_NEW(arena, type, count) ((type *)arena_alloc((arena), (count), sizeof(type)))

void *arena_copy(struct arena *arena, const void *items, size_t count, size_t size) NEVER_NULL;
char *arena_strdup(struct arena *arena, const char *text) NEVER_NULL;
char *arena_strndup(struct arena *arena, const char *text, size_t length) NEVER_NULL;
char *arena_printf(struct arena *arena, const char *format, ...) PRINTF_LIKE(2, 3) NEVER_NULL;

/* Leaves the arena empty and usable. */
void arena_fini(struct arena *arena);
