// SPDX-License-Identifier: GPL-2.0-only
#include "util/base/workers.h"

#include <pthread.h>
#include <sched.h>
#include <stdatomic.h>

/* Jobs keep their buffers on the heap; small stacks leave room under `ulimit -v`. */
enum {
	STACK_SIZE = 1 << 20
};

struct crew {
	worker_job *run;
	void *context;
	const char *stage;
	const struct progress *progress;
	size_t jobs;
	atomic_size_t next_job;
	atomic_uint next_worker;
	atomic_bool failed;
	struct error *err;
};

static bool run_job(struct crew *crew, unsigned worker, size_t job, struct error *err)
{
	if (worker == 0 && !progress_update(crew->progress, crew->stage, job, crew->jobs))
		return error_set(err, "interrupted");
	return crew->run(crew->context, worker, job, err);
}

static void work(struct crew *crew, unsigned worker)
{
	struct error err;

	while (!crew->failed) {
		size_t job = crew->next_job++;

		if (job >= crew->jobs)
			break;
		if (!run_job(crew, worker, job, &err) && !atomic_exchange(&crew->failed, true))
			*crew->err = err;
	}
}

static void *worker_main(void *argument)
{
	struct crew *crew = argument;

	work(crew, ++crew->next_worker);
	return NULL;
}

unsigned workers_available(void)
{
	cpu_set_t allowed;

	/* The call fails on a machine with more CPUs than a cpu_set_t holds. */
	if (sched_getaffinity(0, sizeof(allowed), &allowed))
		return WORKERS_MAX;
	return MIN(CPU_COUNT(&allowed), WORKERS_MAX);
}

bool workers_run(const struct workers *workers, const char *stage, size_t jobs, worker_job *run,
		 void *context, struct error *err)
{
	struct crew crew = { .run = run,
			     .context = context,
			     .stage = stage,
			     .progress = workers->progress,
			     .jobs = jobs,
			     .err = err };
	size_t wanted = MIN(MIN(workers->count, WORKERS_MAX), jobs);
	pthread_t threads[WORKERS_MAX];
	pthread_attr_t attr;
	size_t started = 0;

	pthread_attr_init(&attr);
	pthread_attr_setstacksize(&attr, STACK_SIZE);
	/* A thread that cannot start leaves its share to the others. */
	while (started + 1 < wanted &&
	       !pthread_create(&threads[started], &attr, worker_main, &crew))
		started++;
	pthread_attr_destroy(&attr);
	work(&crew, 0);
	while (started)
		pthread_join(threads[--started], NULL);
	return !crew.failed;
}
