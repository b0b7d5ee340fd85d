// SPDX-License-Identifier: GPL-2.0-only
#include "util/base/workers.h"

#include <sched.h>
#include <stdatomic.h>

#include "util/base/thread.h"

struct pool {
	worker_job *run;
	void *context;
	const char *stage;
	const struct progress *progress;
	size_t jobs;
	atomic_size_t next_job;
	atomic_uint next_worker;
	atomic_bool failed;
	pthread_mutex_t failure_lock;
	size_t failed_job;
	struct error *err;
};

static bool run_job(struct pool *pool, unsigned worker, size_t job, struct error *err)
{
	if (worker == 0 && !progress_update(pool->progress, pool->stage, job, pool->jobs))
		return error_set(err, "interrupted");
	return pool->run(pool->context, worker, job, err);
}

static void keep_failure(struct pool *pool, size_t job, const struct error *err)
{
	pthread_mutex_lock(&pool->failure_lock);
	if (!pool->failed || job < pool->failed_job) {
		pool->failed_job = job;
		*pool->err = *err;
	}
	pool->failed = true;
	pthread_mutex_unlock(&pool->failure_lock);
}

static void work(struct pool *pool, unsigned worker)
{
	struct error err;

	while (!pool->failed) {
		size_t job = pool->next_job++;

		if (job >= pool->jobs)
			break;
		if (!run_job(pool, worker, job, &err))
			keep_failure(pool, job, &err);
	}
}

static void *worker_main(void *argument)
{
	struct pool *pool = argument;

	work(pool, ++pool->next_worker);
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
	struct pool pool = { .run = run,
			     .context = context,
			     .stage = stage,
			     .progress = workers->progress,
			     .jobs = jobs,
			     .failure_lock = PTHREAD_MUTEX_INITIALIZER,
			     .err = err };
	size_t wanted = MIN(MIN(workers->count, WORKERS_MAX), jobs);
	pthread_t threads[WORKERS_MAX];
	size_t started = 0;

	if (workers->notes)
		notes_begin_sorting(workers->notes);
	/* A thread that cannot start leaves its share to the others. */
	while (started + 1 < wanted && thread_start_beside(&threads[started], worker_main, &pool))
		started++;
	work(&pool, 0);
	while (started)
		pthread_join(threads[--started], NULL);
	if (workers->notes)
		notes_end_sorting(workers->notes);
	return !pool.failed;
}
