// SPDX-License-Identifier: GPL-2.0-only
/* One access of each kind that C can make. */
#include <pthread.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

#include "cases.h"

struct stats {
	long hits, misses;
	int errors;
};

struct server {
	char tag;
	struct stats stats[3];
	struct stats *current;
	pthread_spinlock_t lock;
};

struct queue {
	long length;
	int slots[];
};

static struct server servers[4];
static long grid[4][6];
static __thread struct stats per_thread;
static struct stats *from_global;
static volatile int one = 1, two = 2;

static CASE void globals(void)
{
	static struct stats inside;

	TOUCH(servers[two].stats[one].misses, "global", "servers[2].stats[1].misses");
	TOUCH(grid[two][one], "global", "grid[2][1]");
	TOUCH(inside.errors, "global", "inside.errors");
	TOUCH(per_thread.misses, "tls", "per_thread.misses");
}

static CASE void through_parameter(struct stats *stats, const char *kind, const char *name)
{
	TOUCH(stats->misses, kind, name);
}

static CASE void through_number(unsigned long address)
{
	/* NOLINTNEXTLINE(performance-no-int-to-ptr): the point is to lose the type */
	REPEAT(ADD(*(long *)address));
}

static CASE void heap(void)
{
	struct stats *single = calloc(1, sizeof(*single));
	struct queue *queue = calloc(1, sizeof(*queue) + 40 * sizeof(int));
	struct server *server = calloc(1, sizeof(*server));

	from_global = calloc(5, sizeof(*from_global));
	server->current = calloc(3, sizeof(struct stats));
	through_parameter(single, "heap", "struct stats.misses");
	TOUCH(from_global[two].errors, "heap", "struct stats[2].errors");
	TOUCH(queue->slots[30 + one], "heap", "struct queue.slots[31]");
	TOUCH(server->current[one].hits, "heap", "struct stats[1].hits");
	through_parameter(&server->stats[one], "heap", "struct server.stats[1].misses");
}

static CASE void *wrapped_allocation(size_t size)
{
	void *block = calloc(1, size);

	if (!block)
		abort();
	return block;
}

static struct server *kept;

static CASE void only_the_allocation_has_a_type(void)
{
	kept = wrapped_allocation(2 * sizeof(*kept));
	EXPECT(kept[1].stats[2].hits, "heap", "struct server[1].stats[2].hits");
	through_number((unsigned long)&kept[one].stats[2].hits);
	pthread_spin_init(&kept->lock, PTHREAD_PROCESS_PRIVATE);
	EXPECT(kept->lock, "heap", "struct server[0].lock");
	REPEAT((pthread_spin_lock(&kept->lock), pthread_spin_unlock(&kept->lock)));
}

static CASE void aligned_block(void)
{
	void *block;

	if (posix_memalign(&block, 64, 3 * sizeof(struct stats)))
		abort();
	from_global = block;
	EXPECT(from_global[1].misses, "heap", "struct stats[1].misses");
	through_number((unsigned long)&from_global[one].misses);
}

static CASE void stack(void)
{
	_Alignas(64) struct stats own = { 0 };
	struct server lent = { 0 };

	TOUCH(own.errors, "stack", "own.errors");
	through_parameter(&lent.stats[2], "stack", "struct stats.misses");
}

/* An offset that the data supplies may lead to anything, whatever the pointer's type. */
static CASE void by_stored_offset(struct stats *header)
{
	TOUCH(*(long *)((char *)header + header->hits), "shared", "");
}

static void *untyped_page;

static CASE void shared_memory(void)
{
	untyped_page = mmap(NULL, 4096, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
	through_parameter((void *)((char *)untyped_page + 1024), "shared", "struct stats.misses");
	*(long *)untyped_page = 24 * 100;
	by_stored_offset(untyped_page);
}

/* An argument is the number of seconds to linger for. */
int main(int argc, char **argv)
{
	globals();
	heap();
	only_the_allocation_has_a_type();
	aligned_block();
	stack();
	shared_memory();
	return argc > 1 ? (int)sleep(strtoul(argv[1], NULL, 10)) : 0;
}
