// SPDX-License-Identifier: GPL-2.0-only
/* Prints the nanoseconds that one malloc and free take, in the way that argv[1] names. */
#include <pthread.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

enum {
	ROUNDS = 15,
	PAIRS = 200000,
	SLOTS = 4096,
	CROWD = 200,
	SHARED_PAIRS = 10 * 1000 * 1000, /* of all threads together */
	FLOOD = 30 * 1000 * 1000,
};

static void *volatile slots[SLOTS];

static double now_ns(void)
{
	struct timespec now;

	clock_gettime(CLOCK_MONOTONIC, &now);
	return now.tv_sec * 1e9 + now.tv_nsec;
}

static void same_block(unsigned i)
{
	free(slots[i & 0] = malloc(32));
}

static void mixed_blocks(unsigned i)
{
	unsigned random = i * 2654435761U >> 8;

	free(slots[random % SLOTS]);
	slots[random % SLOTS] = malloc(16 + (random >> 12) % 200);
}

static void unwound_block(unsigned i)
{
	free(slots[i & 0] = strdup(slots[1] ? "" : "through the C library"));
}

static int compare(const void *a, const void *b)
{
	return (*(const double *)a > *(const double *)b) -
	       (*(const double *)a < *(const double *)b);
}

static double median_ns(void (*pair)(unsigned i))
{
	double rounds[ROUNDS];

	for (unsigned round = 0; round < ROUNDS; round++) {
		double start = now_ns();

		for (unsigned i = 0; i < PAIRS; i++)
			pair(round * PAIRS + i);
		rounds[round] = (now_ns() - start) / PAIRS;
	}
	qsort(rounds, ROUNDS, sizeof(*rounds), compare);
	return rounds[ROUNDS / 2];
}

/* All are live at once. */
static double flood_ns(void)
{
	double start = now_ns();
	void **list = NULL;

	for (unsigned i = 0; i < FLOOD; i++) {
		void **node = malloc(sizeof(*node));

		*node = list;
		slots[0] = list = node;
	}
	for (void **next; list; list = next) {
		next = *list;
		free(list);
	}
	return (now_ns() - start) / FLOOD;
}

static void *replace_own_blocks(void *pairs)
{
	void *volatile own[SLOTS] = { 0 };
	uint64_t random = 1;

	for (unsigned i = 0; i < *(unsigned *)pairs; i++) {
		random = random * 6364136223846793005 + 1;
		size_t slot = (random >> 40) % SLOTS;

		free(own[slot]);
		own[slot] = malloc(16 + (random >> 56));
	}
	return NULL;
}

static double threaded_ns(size_t count)
{
	unsigned pairs = SHARED_PAIRS / count;
	double start = now_ns();
	pthread_t threads[CROWD];

	for (size_t i = 0; i < count; i++)
		if (pthread_create(&threads[i], NULL, replace_own_blocks, &pairs))
			abort();
	for (size_t i = 0; i < count; i++)
		pthread_join(threads[i], NULL);
	return (now_ns() - start) / SHARED_PAIRS;
}

int main(int argc, char **argv)
{
	const char *way = argv[argc - 1];

	printf("%.1f\n", !strcmp(way, "flood")	 ? flood_ns() :
			 !strcmp(way, "crowd")	 ? threaded_ns(CROWD) :
			 !strcmp(way, "two")	 ? threaded_ns(2) :
			 !strcmp(way, "mixed")	 ? median_ns(mixed_blocks) :
			 !strcmp(way, "unwound") ? median_ns(unwound_block) :
						   median_ns(same_block));
	return 0;
}
