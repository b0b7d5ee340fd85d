// SPDX-License-Identifier: GPL-2.0-only
#include "util/base/arena.h"

#include <stdalign.h>
#include <stdint.h>
#include <string.h>

#include "util/base/scoped.h"

enum {
	BLOCK_SIZE = 16 << 10
};

struct arena_block {
	struct arena_block *previous;
	alignas(max_align_t) char bytes[];
};

static char *add_block(struct arena *arena, size_t size)
{
	struct arena_block *block = xmalloc(sizeof(*block) + size);

	block->previous = arena->blocks;
	arena->blocks = block;
	return block->bytes;
}

static void *take(struct arena *arena, size_t count, size_t size)
{
	size_t total;

	if (__builtin_mul_overflow(count, size, &total) || total > SIZE_MAX / 2)
		return alloc_checked(NULL);
	total = ROUND_UP(total + !total, alignof(max_align_t));
	if (total > BLOCK_SIZE / 4)
		return add_block(arena, total);
	if (total > arena->left) {
		arena->next = add_block(arena, BLOCK_SIZE);
		arena->left = BLOCK_SIZE;
	}
	arena->left -= total;
	arena->next += total;
	return arena->next - total;
}

void *arena_alloc(struct arena *arena, size_t count, size_t size)
{
	return memset(take(arena, count, size), 0, count * size);
}

void *arena_copy(struct arena *arena, const void *items, size_t count, size_t size)
{
	void *copy = take(arena, count, size);

	return count ? memcpy(copy, items, count * size) : copy;
}

char *arena_strndup(struct arena *arena, const char *text, size_t length)
{
	length = strnlen(text, length);
	return memcpy(arena_alloc(arena, length + 1, 1), text, length);
}

char *arena_strdup(struct arena *arena, const char *text)
{
	return arena_copy(arena, text, strlen(text) + 1, 1);
}

char *arena_printf(struct arena *arena, const char *format, ...)
{
	va_list args;

	va_start(args, format);
	SCOPED_FREE char *text = xvasprintf(format, args);
	va_end(args);
	return arena_strdup(arena, text);
}

void arena_fini(struct arena *arena)
{
	while (arena->blocks) {
		struct arena_block *block = arena->blocks;

		arena->blocks = block->previous;
		free(block);
	}
	*arena = (struct arena){ 0 };
}
