// SPDX-License-Identifier: GPL-2.0-only
/* The malloc family. */
#include <errno.h>
#include <string.h>

#include "util/record/heap/tracker/frames.h"
#include "util/record/heap/tracker/log.h"

void *tracked_malloc(size_t size) REPLACES("malloc");
void *tracked_calloc(size_t count, size_t size) REPLACES("calloc");
void *tracked_realloc(void *block, size_t size) REPLACES("realloc");
void tracked_free(void *block) REPLACES("free");
int tracked_posix_memalign(void **block, size_t alignment, size_t size) REPLACES("posix_memalign");
void *tracked_aligned_alloc(size_t alignment, size_t size) REPLACES("aligned_alloc");
void *tracked_memalign(size_t alignment, size_t size) REPLACES("memalign");
void *tracked_valloc(size_t size) REPLACES("valloc");
void *tracked_pvalloc(size_t size) REPLACES("pvalloc");

/* Serves dlsym() while it looks for the real allocator. Never reused, so always zeroed. */
static _Alignas(max_align_t) char early_memory[32 * 1024];

static void *early_allocate(size_t size)
{
	static size_t used;
	size_t start = used;

	if (size >= sizeof(early_memory) - start)
		return NULL;
	used += ROUND_UP(size, _Alignof(max_align_t));
	return early_memory + start;
}

static inline bool is_early(const void *block)
{
	return (uintptr_t)block - (uintptr_t)early_memory < sizeof(early_memory);
}

static void *early_reallocate(const char *block, size_t size)
{
	void *moved = next.mode ? next.malloc(size) : early_allocate(size);

	if (moved && block)
		memmove(moved, block,
			MIN(size, (size_t)(early_memory + sizeof(early_memory) - block)));
	return moved;
}

void *tracked_malloc(size_t size)
{
	if (!log_ready())
		return early_allocate(size);
	return LOGGED(next.malloc(size), size, BLOCK_MALLOC);
}

void *tracked_calloc(size_t count, size_t size)
{
	if (!log_ready())
		return early_allocate(count * size);
	return LOGGED(next.calloc(count, size), count * size, BLOCK_MALLOC);
}

/* A block that cannot grow is left without an owner: its end had to be reported beforehand. */
void *tracked_realloc(void *block, size_t size)
{
	if (!log_ready() || is_early(block))
		return early_reallocate(block, size);
	log_freed(block);
	return LOGGED(next.realloc(block, size), size, BLOCK_MALLOC);
}

void tracked_free(void *block)
{
	if (is_early(block) || !log_ready())
		return;
	/* The loader frees what it knew of a library after unmapping it, and still under its lock.
	 */
	if (UNLIKELY(code_range_has(next.loader, CALLER)))
		frame_forget_all();
	log_freed(block);
	next.free(block);
}

int tracked_posix_memalign(void **block, size_t alignment, size_t size)
{
	if (!log_ready())
		return ENOMEM;
	if (next.mode == NEXT_SANITIZER)
		return next.posix_memalign(block, alignment, size);
	int failure = next.posix_memalign(block, alignment, size);

	if (!failure)
		log_allocated(*block, size, BLOCK_MALLOC, CALLER);
	return failure;
}

void *tracked_aligned_alloc(size_t alignment, size_t size)
{
	return LOGGED(log_ready() ? next.aligned_alloc(alignment, size) : NULL, size, BLOCK_MALLOC);
}

void *tracked_memalign(size_t alignment, size_t size)
{
	return LOGGED(log_ready() ? next.memalign(alignment, size) : NULL, size, BLOCK_MALLOC);
}

void *tracked_valloc(size_t size)
{
	return LOGGED(log_ready() ? next.valloc(size) : NULL, size, BLOCK_MALLOC);
}

void *tracked_pvalloc(size_t size)
{
	return LOGGED(log_ready() ? next.pvalloc(size) : NULL, size, BLOCK_MALLOC);
}
