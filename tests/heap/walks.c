// SPDX-License-Identifier: GPL-2.0-only
/*
 * Linked with the tracker's frames.c. Walks stacks of many shapes by its cached rules, and prints
 * for each whether the result is libgcc's ("same"), or libgcc was needed ("unusual").
 */
#include <alloca.h>
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <unwind.h>

#include "util/record/heap/tracker/frames.h"

#define KEEP(pointer) __asm__ volatile("" : : "r"(pointer) : "memory")
#define OWN_FRAME __attribute__((noinline))

struct comparison {
	uintptr_t returns[64];
	size_t count, seen;
	bool differs;
};

static _Unwind_Reason_Code compare_frame(struct _Unwind_Context *frame, void *context)
{
	struct comparison *walk = context;
	uintptr_t ip = _Unwind_GetIP(frame);

	/* The first frame is check() itself. */
	if (ip && walk->seen++)
		walk->differs |=
			walk->seen - 1 > walk->count || walk->returns[walk->seen - 2] != ip;
	return _URC_NO_REASON;
}

static OWN_FRAME void check(const char *shape)
{
	struct comparison walk = { .count = 0 };
	enum frame_kind kind = FRAME_UNUSUAL;
	struct frame_cursor frame;

	if (frame_start(&frame))
		while ((kind = frame_step(&frame)) >= FRAME_FROM_SP &&
		       walk.count < COUNT_OF(walk.returns))
			walk.returns[walk.count++] = frame.ip;
	_Unwind_Backtrace(compare_frame, &walk);
	walk.differs |= walk.seen - 1 != walk.count || walk.count < 3;
	printf("%s %s\n", shape,
	       kind == FRAME_UNUSUAL ? "unusual" :
	       walk.differs	     ? "DIFFERS" :
				       "same");
}

static OWN_FRAME void large_frame(void)
{
	char room[100000];

	KEEP(room);
	check("large");
	KEEP(room);
}

/* The same return address with frames of different sizes. */
static OWN_FRAME void variable_frames(size_t size)
{
	char *room = alloca(size);

	KEEP(room);
	if (size > 100)
		variable_frames(size / 3);
	else
		check("variable");
	KEEP(room);
}

/* An early return makes the compiler remember and restore the unwinding state. */
static OWN_FRAME int two_exits(int depth)
{
	char room[40] = { 0 };

	KEEP(room);
	if (depth)
		return two_exits(depth - 1) * depth + room[0];
	check("exits");
	return room[1];
}

static int in_library(const void *a UNUSED, const void *b UNUSED)
{
	check("library");
	return 0;
}

static void in_handler(int number UNUSED)
{
	check("signal");
	KEEP(0);
}

static void *in_thread(void *unused)
{
	check("thread");
	return unused;
}

int main(int argc, char **argv UNUSED)
{
	pthread_t thread;

	sigaction(SIGUSR1, &(struct sigaction){ .sa_handler = in_handler }, NULL);
	/* The second round finds the rules in the cache. */
	for (int round = 0; round < 2; round++) {
		large_frame();
		variable_frames(1000 * (argc + round));
		KEEP(two_exits(argc + 1));
		qsort((int[]){ 1, 2 }, 2, sizeof(int), in_library);
		pthread_create(&thread, NULL, in_thread, NULL);
		pthread_join(thread, NULL);
		raise(SIGUSR1);
	}
	return 0;
}
