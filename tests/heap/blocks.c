// SPDX-License-Identifier: GPL-2.0-only
/*
 * Allocates in every way, as argv[1] says. For each block to check it prints
 * "PID ADDRESS TIME_NS KIND SIZE LINE", where a KIND of "none" means that it has no owner now.
 */
#include <malloc.h>
#include <pthread.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/wait.h>

#include "tests/heap/expect.h"

/* Room for the blocks that are never freed. */
static void *volatile kept;

static void every_function(void)
{
	void *block = NULL;

	EXPECT("malloc", 24, malloc(24));
	EXPECT("malloc", 35, calloc(5, 7));
	EXPECT("malloc", 5000, realloc(malloc(8), 5000));
	kept = malloc(200);
	EXPECT("malloc", 1 << 20, realloc(kept, 1 << 20)); /* it moves to a mapping of its own */
	EXPECT("none", 0, kept);
	kept = NULL;
	EXPECT("malloc", 4 << 20, malloc(4 << 20));
	EXPECT("malloc", 128, aligned_alloc(64, 128));
	EXPECT("malloc", 40, memalign(32, 40));
	EXPECT("malloc", 10, valloc(10));
	EXPECT("malloc", 50, posix_memalign(&block, 64, 50) ? NULL : block);
	EXPECT("malloc", 6, strdup(kept ? "" : "hello"));
	EXPECT("mmap", 8192, block = mmap(NULL, 8192, 0, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0));
	EXPECT("mmap", 1 << 20, block = mremap(block, 8192, 1 << 20, MREMAP_MAYMOVE));
	munmap(block, 1 << 20);
	EXPECT("none", 0, block);
}

/* Blocks change hands between threads, and the rings wrap many times. */
static void *swap_blocks(void *rounds)
{
	for (unsigned i = 0; i < *(unsigned *)rounds; i++) {
		void *block = malloc(16 + i % 7);

		free(__atomic_exchange_n(&kept, block, __ATOMIC_ACQ_REL));
		if (i % 5000 == 0) {
			EXPECT("malloc", 15, block = malloc(15));
			free(block);
		}
	}
	return NULL;
}

static void threads(size_t count, unsigned rounds)
{
	pthread_t all[200];

	for (size_t i = 0; i < count; i++)
		pthread_create(&all[i], NULL, swap_blocks, &rounds);
	for (size_t i = 0; i < count; i++)
		pthread_join(all[i], NULL);
}

static void family(char **argv)
{
	const int line = __LINE__ + 1;
	void *inherited = malloc(33);

	if (!fork()) {
		expect("malloc", 33, inherited, line);
		kept = inherited;
		free(inherited);
		EXPECT("none", 0, kept);
		EXPECT("malloc", 34, malloc(34));
		execl(argv[0], argv[0], "killed", NULL);
	}
	wait(NULL);
	expect("malloc", 33, inherited, line);
	_exit(0);
}

/* Prints where blocks lie within their pages, also after a thread has started. */
static void layout(void)
{
	for (int round = 0; round < 3; round++) {
		printf("%lu\n", (unsigned long)(kept = malloc(24)) % 4096);
		pthread_t thread;

		pthread_create(&thread, NULL, (void *(*)(void *))strdup, "");
		pthread_join(thread, NULL);
	}
}

/* Allocates until the recorder has had time to judge this caller. */
static void hot(void)
{
	for (int round = 0; round < 400; round++) {
		free(kept);
		EXPECT("malloc", 48 + round, kept = malloc(48 + round));
		usleep(500);
	}
}

static void hot_copies(void)
{
	static const char text[] = "a text whose ends have different lengths";

	for (size_t round = 0; round < 600; round++) {
		free(kept);
		EXPECT("malloc", sizeof(text) - round % 32, kept = strdup(text + round % 32));
		usleep(500);
	}
}

/* One block lasts throughout, and others for a round each. */
static void slow_rounds(void)
{
	const int line = __LINE__ + 1;
	void *lasting = malloc(91);

	for (size_t round = 0; round < 8; round++) {
		EXPECT("malloc", 100 + round, kept = malloc(100 + round));
		expect("malloc", 91, lasting, line);
		for (clock_t end = clock() + CLOCKS_PER_SEC / 5; clock() < end;)
			;
		free(kept);
	}
	free(lasting);
}

int main(int argc, char **argv)
{
	const char *what = argv[argc - 1];

	if (!strcmp(what, "every"))
		every_function();
	if (!strcmp(what, "threads"))
		threads(4, 60000);
	if (!strcmp(what, "crowd"))
		threads(200, 5000);
	if (!strcmp(what, "hot copies"))
		hot_copies();
	if (!strcmp(what, "family"))
		family(argv);
	if (!strcmp(what, "rounds"))
		slow_rounds();
	if (!strcmp(what, "layout"))
		layout();
	if (!strcmp(what, "hot") || !strcmp(what, "hot twice"))
		hot();
	if (!strcmp(what, "hot twice"))
		execl(argv[0], argv[0], "hot", NULL);
	if (!strcmp(what, "killed")) {
		EXPECT("malloc", 77, malloc(77));
		raise(SIGKILL);
	}
	return 0;
}
