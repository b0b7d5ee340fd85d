// SPDX-License-Identifier: GPL-2.0-only
/* A plug-in. Builds with another ROOM have the same code addresses, but other frame sizes. */
#include <stdlib.h>
#include <string.h>

#include "tests/heap/expect.h"

#ifndef ROOM
#define ROOM 400
#endif

void start(void);
void *xmalloc(size_t size);

__attribute__((noinline)) void *xmalloc(size_t size)
{
	char room[ROOM];

	memset(room, 0x55, sizeof(room));
	__asm__ volatile("" : : "r"(room) : "memory");
	void *block = malloc(size);

	__asm__ volatile("" : : "r"(room) : "memory");
	return block;
}

void start(void)
{
	EXPECT("malloc", ROOM, xmalloc(ROOM));
}
