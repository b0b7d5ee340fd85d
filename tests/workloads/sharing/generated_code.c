// SPDX-License-Identifier: GPL-2.0-only
/* The counting is done by x86-64 code that exists only in memory. */
#include "workload.h"

#include <sys/mman.h>

static const unsigned char code[] = {
	0xf0, 0x48, 0xff, 0x07, /* again: lock inc qword [rdi] */
	0x48, 0xff, 0xce, /* dec rsi */
	0x75, 0xf7, /* jnz again */
	0xc3, /* ret */
};

static struct {
	long hits PAD;
} counters[MAX_THREADS] ALONE;
static void (*count)(long *hits, long times) ALONE;

static void setup(void)
{
	char *page = mmap(NULL, 4096, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

	count = (void (*)(long *, long))memcpy(page + 1001, code, sizeof(code));
	mprotect(page, 4096, PROT_READ | PROT_EXEC);
	DATA(counters);
}

static void work(int id)
{
	count(&counters[id].hits, BATCH);
}
