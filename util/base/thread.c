// SPDX-License-Identifier: GPL-2.0-only
#include "util/base/thread.h"

#include <sched.h>

/* Jobs keep their buffers on the heap; small stacks leave room under `ulimit -v`. */
enum {
	STACK_SIZE = 1 << 20
};

/*
 * A scheduler that packs its CPUs may queue a new thread behind its creator for longer than the
 * work takes. So the thread starts elsewhere, and is then free to move.
 */
bool thread_start_beside(pthread_t *thread, void *(*run)(void *), void *argument)
{
	int own = sched_getcpu();
	cpu_set_t allowed;
	bool has_others = own >= 0 && !sched_getaffinity(0, sizeof(allowed), &allowed) &&
			  CPU_COUNT(&allowed) > 1;
	pthread_attr_t attr;

	pthread_attr_init(&attr);
	pthread_attr_setstacksize(&attr, STACK_SIZE);
	if (has_others) {
		cpu_set_t others = allowed;

		CPU_CLR(own, &others);
		pthread_attr_setaffinity_np(&attr, sizeof(others), &others);
	}
	bool started = !pthread_create(thread, &attr, run, argument);

	pthread_attr_destroy(&attr);
	if (started && has_others)
		pthread_setaffinity_np(*thread, sizeof(allowed), &allowed);
	return started;
}
