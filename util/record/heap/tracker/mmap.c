// SPDX-License-Identifier: GPL-2.0-only
/* Mappings that the program makes itself. */
#include <stdarg.h>
#include <sys/mman.h>
#include <unistd.h>

#include "util/record/heap/tracker/log.h"

void *tracked_mmap(void *at, size_t size, int protection, int flags, int fd, long offset)
	REPLACES("mmap");
void *tracked_mmap64(void *at, size_t size, int protection, int flags, int fd, int64_t offset)
	REPLACES("mmap64");
void *tracked_mremap(void *old, size_t old_size, size_t size, int flags, ...) REPLACES("mremap");
int tracked_munmap(void *start, size_t size) REPLACES("munmap");

static void *mapped(void *start, size_t size, uintptr_t caller)
{
	if (start != MAP_FAILED && !code_range_has(next.allocator, caller))
		log_allocated(start, size, BLOCK_MMAP, caller);
	return start;
}

static void unmapping(void *start, size_t size, uintptr_t caller)
{
	if (!code_range_has(next.allocator, caller))
		log_unmapped(start, ROUND_UP(size, getpagesize()));
}

void *tracked_mmap(void *at, size_t size, int protection, int flags, int fd, long offset)
{
	log_ready();
	return mapped(next.mmap(at, size, protection, flags, fd, offset), size, CALLER);
}

void *tracked_mmap64(void *at, size_t size, int protection, int flags, int fd, int64_t offset)
{
	log_ready();
	return mapped(next.mmap(at, size, protection, flags, fd, offset), size, CALLER);
}

void *tracked_mremap(void *old, size_t old_size, size_t size, int flags, ...)
{
	va_list rest;

	va_start(rest, flags);
	void *at = flags & MREMAP_FIXED ? va_arg(rest, void *) : NULL;

	va_end(rest);
	log_ready();
	unmapping(old, old_size, CALLER);
	return mapped(next.mremap(old, old_size, size, flags, at), size, CALLER);
}

int tracked_munmap(void *start, size_t size)
{
	log_ready();
	unmapping(start, size, CALLER);
	return next.munmap(start, size);
}
