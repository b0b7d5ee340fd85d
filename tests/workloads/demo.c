// SPDX-License-Identifier: GPL-2.0-only
/*
 * The program that `make demo` profiles. Each worker counts in its own element of worker_stats, so
 * they seem to share nothing. But the elements are small, and all of them lie in one cache line.
 */
#include <pthread.h>
#include <stdatomic.h>
#include <stdio.h>
#include <time.h>

enum {
	WORKERS = 2,
	REQUESTS = 40 * 1000 * 1000,
};

struct stats {
	atomic_long hits;
	atomic_long misses;
};

static _Alignas(64) struct stats worker_stats[WORKERS];

static void handle_request(struct stats *stats, unsigned request)
{
	if (request % 8)
		stats->hits++;
	else
		stats->misses++;
}

static void *serve(void *stats)
{
	for (unsigned request = 0; request < REQUESTS; request++)
		handle_request(stats, request);
	return NULL;
}

int main(void)
{
	pthread_t workers[WORKERS];
	struct timespec start, end;

	clock_gettime(CLOCK_MONOTONIC, &start);
	for (int i = 0; i < WORKERS; i++)
		if (pthread_create(&workers[i], NULL, serve, &worker_stats[i]))
			return 1;
	for (int i = 0; i < WORKERS; i++)
		pthread_join(workers[i], NULL);
	clock_gettime(CLOCK_MONOTONIC, &end);
	printf("%d workers served %d requests each in %ld ms\n", WORKERS, REQUESTS,
	       (end.tv_sec - start.tv_sec) * 1000 + (end.tv_nsec - start.tv_nsec) / 1000000);
	return 0;
}
