// SPDX-License-Identifier: GPL-2.0-only
/*
 * busy THREADS ACTIVE KIND: a fixed amount of work, shared among ACTIVE of the threads while the
 * others idle. KIND is compute, lock or faults. Prints the seconds that the work took.
 */
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <time.h>
#include <unistd.h>

enum {
	STEPS = 20000,
	PAGES = 16,
};

static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
static pthread_barrier_t start;
static long active;
static char kind;

static void compute(unsigned long rounds)
{
	for (unsigned long state = 1; rounds--;) {
		state = state * 6364136223846793005 + 1;
		__asm__ volatile("" : "+r"(state));
	}
}

static void touch_new_pages(void)
{
	size_t size = PAGES * (size_t)getpagesize();
	char *pages = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

	for (volatile char *page = pages; page < pages + size; page += getpagesize())
		*page = 1;
	munmap(pages, size);
}

static void *work(void *unused)
{
	pthread_barrier_wait(&start);
	for (long step = 0; step < STEPS / active; step++) {
		if (kind == 'f') {
			touch_new_pages();
		} else if (kind == 'l') {
			compute(10000);
			pthread_mutex_lock(&mutex);
			compute(10000);
			pthread_mutex_unlock(&mutex);
		} else {
			compute(30000);
		}
	}
	return unused;
}

static void *idle(void *unused)
{
	pause();
	return unused;
}

int main(int argc, char **argv)
{
	struct timespec before, after;

	if (argc != 4)
		return 2;
	long threads = strtol(argv[1], NULL, 10);
	pthread_t *all = calloc(threads, sizeof(*all));

	active = strtol(argv[2], NULL, 10);
	kind = argv[3][0];
	pthread_barrier_init(&start, NULL, active + 1);
	for (long i = 0; i < threads; i++)
		pthread_create(&all[i], NULL, i < active ? work : idle, NULL);
	clock_gettime(CLOCK_MONOTONIC, &before);
	pthread_barrier_wait(&start);
	for (long i = 0; i < active; i++)
		pthread_join(all[i], NULL);
	clock_gettime(CLOCK_MONOTONIC, &after);
	printf("%f\n", (double)(after.tv_sec - before.tv_sec) +
			       (double)(after.tv_nsec - before.tv_nsec) / 1e9);
	free(all);
	return 0;
}
