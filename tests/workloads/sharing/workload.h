// SPDX-License-Identifier: GPL-2.0-only
/*
 * The frame of a program whose sharing is known. It defines work(), which makes BATCH accesses.
 *
 *     PROGRAM [-s SECONDS] [-t THREADS] [-u] [-b] [-f]
 *
 * -u leaves the threads unpinned, -b replaces them with new ones every few milliseconds, and -f
 * makes them processes. With -DPADDED, each member marked PAD gets a cache line of its own.
 * The program prints "DATA address size" for what its threads may contend for.
 */
#pragma once

#include <pthread.h>
#include <sched.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

/* Two lines, as some processors fetch them in pairs. */
#define ALONE __attribute__((aligned(128)))
#ifdef PADDED
#define PAD ALONE
#else
#define PAD
#endif

#define REPEAT(i) for (long i = 0; (i) < BATCH; (i)++)
#define DATA(object) announce(&(object), sizeof(object))

/* About a nanosecond a step, in registers even at -O0. */
#define COMPUTE(steps)                                                    \
	do {                                                              \
		REGISTER unsigned long value_ = 1;                        \
		for (REGISTER long left_ = (steps); left_ > 0; left_--) { \
			value_ = value_ * 0x2545f4914f6cdd1dUL + 7;       \
			__asm__ volatile("" : "+r"(value_));              \
		}                                                         \
	} while (0)
#ifdef __cplusplus
#define REGISTER
#else
#define REGISTER register
#endif

enum {
	BATCH = 20000,
	MAX_THREADS = 64,
};

static void setup(void);
static void work(int id);

static struct {
	double seconds, start, deadline;
	int threads;
	bool unpinned, brief, forked;
} ALONE frame = { 0.5, 0, 0, 2, false, false, false };

static inline void announce(const volatile void *data, size_t size)
{
	printf("DATA %lx %zu\n", (unsigned long)data, size);
	fflush(stdout);
}

static inline double seconds_on(clockid_t clock)
{
	struct timespec now;

	clock_gettime(clock, &now);
	return (double)now.tv_sec + (double)now.tv_nsec / 1e9;
}

static inline double seconds_now(void)
{
	return seconds_on(CLOCK_MONOTONIC);
}

static inline void pin(int id)
{
	cpu_set_t allowed, chosen;

	if (sched_getaffinity(0, sizeof(allowed), &allowed))
		return;
	int skipped = id % CPU_COUNT(&allowed);

	CPU_ZERO(&chosen);
	for (int cpu = 0; cpu < CPU_SETSIZE; cpu++)
		if (CPU_ISSET(cpu, &allowed) && !skipped--)
			CPU_SET(cpu, &chosen);
	sched_setaffinity(0, sizeof(chosen), &chosen);
}

static inline void *run_worker(void *argument)
{
	int id = *(int *)argument;

	if (!frame.unpinned)
		pin(id);
	/* Even on a busy machine, each thread runs for long enough to be sampled. */
	do
		work(id);
	while (seconds_now() < frame.deadline ||
	       (!frame.brief && seconds_on(CLOCK_THREAD_CPUTIME_ID) < 0.01));
	return NULL;
}

static inline void run_threads(void)
{
	pthread_t threads[MAX_THREADS];
	int ids[MAX_THREADS], count = frame.threads;

	for (int id = 0; id < count; id++) {
		ids[id] = id;
		if (pthread_create(&threads[id], NULL, run_worker, &ids[id]))
			abort();
	}
	for (int id = 0; id < count; id++)
		pthread_join(threads[id], NULL);
}

static inline void run_processes(void)
{
	for (int id = 0; id < frame.threads; id++) {
		if (!fork()) {
			run_worker(&id);
			_exit(0);
		}
	}
	while (wait(NULL) > 0)
		;
}

static inline bool read_options(int argc, char **argv)
{
	for (int letter; (letter = getopt(argc, argv, "s:t:ubf")) != -1;) {
		if (letter == '?')
			return false;
		if (letter == 's')
			frame.seconds = strtod(optarg, NULL);
		if (letter == 't')
			frame.threads = (int)strtol(optarg, NULL, 10);
		frame.unpinned |= letter == 'u';
		frame.brief |= letter == 'b';
		frame.forked |= letter == 'f';
	}
	return frame.threads > 0 && frame.threads <= MAX_THREADS;
}

int main(int argc, char **argv) /* NOLINT(misc-definitions-in-headers) */
{
	if (!read_options(argc, argv))
		return 2;
	setup();
	frame.start = seconds_now();
	do {
		frame.deadline = seconds_now() + (frame.brief ? 0.003 : frame.seconds);
		if (frame.forked)
			run_processes();
		else
			run_threads();
	} while (seconds_now() < frame.start + frame.seconds);
	return 0;
}
