// SPDX-License-Identifier: GPL-2.0-only
/*
 * The functions that the program would have called without the tracker.
 *
 * Nothing in this folder may allocate from the program's heap or have thread-local variables, which
 * enlarge a block that pthread_create() allocates. Either would move the objects under study.
 */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "util/base/macros.h"

/* Gives a function the name under which it replaces the library's. */
#define REPLACES(name) __asm__(name) __attribute__((visibility("default")))
#define CALLER ((uintptr_t)__builtin_return_address(0))

struct code_range {
	uintptr_t start, size;
};

static inline bool code_range_has(struct code_range range, uintptr_t address)
{
	return address - range.start < range.size;
}

struct next {
	_Alignas(128) bool ready; /* on lines that nobody writes to afterwards */
	void *(*malloc)(size_t size);
	void *(*calloc)(size_t count, size_t size);
	void *(*realloc)(void *block, size_t size);
	void (*free)(void *block);
	int (*posix_memalign)(void **block, size_t alignment, size_t size);
	void *(*aligned_alloc)(size_t alignment, size_t size);
	void *(*memalign)(size_t alignment, size_t size);
	void *(*valloc)(size_t size);
	void *(*pvalloc)(size_t size);
	void *(*mmap)(void *at, size_t size, int protection, int flags, int fd, int64_t offset);
	void *(*mremap)(void *old, size_t old_size, size_t size, int flags, ...);
	int (*munmap)(void *start, size_t size);

	/* What these allocate is reported further out, or is the allocator's own. */
	struct code_range tracker, allocator, plain_new, aligned_new;
};

extern struct next next;

/*
 * False in the calls that the look-up itself makes. The first call comes before a second thread,
 * since creating one allocates.
 */
bool next_look_up(void);

static inline bool next_ready(void)
{
	return LIKELY(next.ready) || next_look_up();
}

/* The loaded object that holds @address. */
struct code_range code_range_of_module(const void *address);
