// SPDX-License-Identifier: GPL-2.0-only
/* Each thread clears its own bytes through the C library. */
#include "workload.h"

static struct {
	char bytes[32] PAD;
} buffers[MAX_THREADS] ALONE;
static volatile size_t length ALONE = sizeof(buffers[0].bytes);

static void setup(void)
{
	DATA(buffers);
}

static void work(int id)
{
	REPEAT(i)
		memset(buffers[id].bytes, id, length);
}
