// SPDX-License-Identifier: GPL-2.0-only
/* Release by scope. A zeroed struct is always safe to fini. Do not mix with goto. */
#pragma once

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* `SCOPED(buffer) text = { 0 };` declares a struct buffer and calls buffer_fini() on it. */
#define SCOPED(type) __attribute__((cleanup(type##_fini))) struct type

/* `SCOPED_FREE char *path = xstrdup(...);` */
#define SCOPED_FREE __attribute__((cleanup(scoped_free)))

/* `SCOPED_CLOSE int fd = open(...);` */
#define SCOPED_CLOSE __attribute__((cleanup(scoped_close)))

/* `SCOPED_ARRAY ARRAY(int) numbers = { 0 };` An array's first member is its allocation. */
#define SCOPED_ARRAY SCOPED_FREE

static inline void scoped_free(void *variable)
{
	void *memory;

	memcpy(&memory, variable, sizeof(memory));
	free(memory);
}

static inline void scoped_close(const int *fd)
{
	if (*fd >= 0)
		close(*fd);
}
