// SPDX-License-Identifier: GPL-2.0-only
/*
 * A main() that runs work(0) and work(1) on two CPUs, again and again for a moment. It says so on
 * standard error if other programs took so much of those CPUs that the threads may have taken
 * turns.
 */
#pragma once

#include <pthread.h>
#include <sched.h>
#include <stdalign.h>
#include <stdatomic.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>
#include <unistd.h>

enum {
	RUN_US = 330 * 1000 /* enough samples for a conclusive report */
};

static void set_up(void);
static void work(int thread);

static struct {
	alignas(128) atomic_bool stop;
} control;

static void pin(int thread)
{
	cpu_set_t allowed, one;

	sched_getaffinity(0, sizeof(allowed), &allowed);
	CPU_ZERO(&one);
	for (int cpu = 0, seen = 0; cpu < CPU_SETSIZE; cpu++)
		if (CPU_ISSET(cpu, &allowed) && seen++ == thread)
			CPU_SET(cpu, &one);
	sched_setaffinity(0, sizeof(one), &one);
}

static void *run_thread(void *argument)
{
	int thread = *(const int *)argument;

	pin(thread);
	while (!control.stop)
		for (int i = 0; i < 1000; i++)
			work(thread);
	return NULL;
}

int main(void)
{
	static int numbers[] = { 0, 1 };
	pthread_t threads[2];

	set_up();
	for (int i = 0; i < 2; i++)
		pthread_create(&threads[i], NULL, run_thread, &numbers[i]);
	usleep(RUN_US);
	control.stop = 1;
	for (int i = 0; i < 2; i++)
		pthread_join(threads[i], NULL);
	if (clock() < RUN_US * 17 / 10)
		fputs("the CPUs were busy\n", stderr);
	return 0;
}
