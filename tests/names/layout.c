// SPDX-License-Identifier: GPL-2.0-only
/* Never run: tests make up samples for the one atomic instruction of each function. */
#include <pthread.h>

#define ADD(place) __atomic_fetch_add(&(place), 1, __ATOMIC_RELAXED)

struct stats {
	long hits, misses;
	int errors;
};

struct mixture {
	char tag;
	unsigned ready : 1, busy : 3;
	unsigned : 0;
	unsigned level : 9;
	union {
		long wide;
		int halves[2];
	} value;
	struct {
		short low, high;
	};
	char text[12];
	struct stats *next;
};

struct table {
	pthread_mutex_t lock;
	long cells[100];
};

_Alignas(64) struct stats all[4];
_Alignas(64) struct mixture mixture;
struct stats *current;
__thread struct stats per_thread;

#define FUNCTION(name, ...)     \
	void name(__VA_ARGS__); \
	__attribute__((noinline)) void name(__VA_ARGS__)

static inline __attribute__((always_inline)) void count(long *counter)
{
	ADD(*counter);
}

FUNCTION(by_address, void)
{
	count(&all[1].misses);
}

FUNCTION(by_parameter, struct stats *stats)
{
	ADD(stats->errors);
}

FUNCTION(by_global, int index)
{
	ADD(current[index].misses);
}

FUNCTION(by_member, struct mixture *from)
{
	ADD(from->next->misses);
}

FUNCTION(by_loop, struct stats *stats, long length)
{
	for (long i = 0; i < length; i++)
		ADD(stats[i].misses);
}

FUNCTION(by_index, struct table *table, long index)
{
	ADD(table->cells[index]);
}

FUNCTION(by_thread, void)
{
	ADD(per_thread.misses);
}

FUNCTION(by_stored_offset, struct stats *header)
{
	ADD(*(long *)((char *)header + header->hits));
}

FUNCTION(by_either, struct stats *stats, struct table *table, int which)
{
	ADD(*(long *)((which ? (char *)stats : (char *)table) + 8));
}

int main(void)
{
	return 0;
}
