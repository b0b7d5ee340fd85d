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

/*
 * Every form takes up to two more integers or pointers, which travel in registers. So one
 * signature passes them all on.
 */
typedef void *new_function(size_t size, uintptr_t second, uintptr_t third);
typedef void delete_function(void *block, uintptr_t second, uintptr_t third);

enum new_traits {
	PLAIN = 0,
	ARRAY = 1,
	ALIGNED = 2,
	NOTHROW = 4,
};

#define EACH_NEW(X)                                              \
	X(_Znwm, PLAIN)                                          \
	X(_Znam, ARRAY)                                          \
	X(_ZnwmRKSt9nothrow_t, NOTHROW)                          \
	X(_ZnamRKSt9nothrow_t, ARRAY | NOTHROW)                  \
	X(_ZnwmSt11align_val_t, ALIGNED)                         \
	X(_ZnamSt11align_val_t, ARRAY | ALIGNED)                 \
	X(_ZnwmSt11align_val_tRKSt9nothrow_t, ALIGNED | NOTHROW) \
	X(_ZnamSt11align_val_tRKSt9nothrow_t, ARRAY | ALIGNED | NOTHROW)

#define EACH_DELETE(X)                         \
	X(_ZdlPv)                              \
	X(_ZdaPv)                              \
	X(_ZdlPvm)                             \
	X(_ZdaPvm)                             \
	X(_ZdlPvRKSt9nothrow_t)                \
	X(_ZdaPvRKSt9nothrow_t)                \
	X(_ZdlPvSt11align_val_t)               \
	X(_ZdaPvSt11align_val_t)               \
	X(_ZdlPvmSt11align_val_t)              \
	X(_ZdaPvmSt11align_val_t)              \
	X(_ZdlPvSt11align_val_tRKSt9nothrow_t) \
	X(_ZdaPvSt11align_val_tRKSt9nothrow_t)

#define NEW_MEMBER(name, traits) new_function *(name);
#define DELETE_MEMBER(name) delete_function *(name);

enum next_mode {
	NEXT_LOOKING_UP, /* only dlsym() is running, and nothing below may be called yet */
	NEXT_GLIBC,
	NEXT_MUSL, /* libgcc cannot find unwind tables there */
	/*
	 * A sanitizer owns the allocator. It reads its caller's address and stack, so it must be
	 * reached by tail calls. Its hooks on the C library crash until it has set itself up.
	 */
	NEXT_SANITIZER,
};

struct next {
	_Alignas(128) enum next_mode mode; /* on lines that nobody writes to afterwards */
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
	int (*find_object)(void *address, void *result); /* _dl_find_object() */

	/* All are NULL in a program that loads its C++ code later, if at all. */
	EACH_NEW(NEW_MEMBER)
	EACH_DELETE(DELETE_MEMBER)
	bool delete_calls_free;

	bool preempted; /* the program defines malloc() itself, so ours is never called */
	struct code_range loader;
	/* What these allocate is reported further out, or is the allocator's own. */
	struct code_range tracker, allocator, plain_new, aligned_new;
};

extern struct next next;

/*
 * Fills @next, and does nothing in the calls that it makes itself. The first call comes before a
 * second thread, since creating one allocates.
 */
void next_look_up(void);
