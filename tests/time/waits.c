// SPDX-License-Identifier: GPL-2.0-only
/*
 * waits CASE [THREADS [SECONDS]]: threads that lose their time in one known way. Holders mostly
 * sleep, so that the outcome does not depend on how busy the machine is.
 */
#include <pthread.h>
#include <semaphore.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <time.h>
#include <unistd.h>

#define SEPARATE __attribute__((noinline, used))

static struct {
	long rows;
	pthread_mutex_t mutex;
	pthread_rwlock_t index;
} db = { .mutex = PTHREAD_MUTEX_INITIALIZER, .index = PTHREAD_RWLOCK_INITIALIZER };

static pthread_mutex_t *chosen = &db.mutex;
static pthread_cond_t work_came = PTHREAD_COND_INITIALIZER;
static pthread_barrier_t barrier;
static sem_t semaphore;
static _Alignas(128) atomic_bool stop;

static double now(void)
{
	struct timespec time;

	clock_gettime(CLOCK_MONOTONIC, &time);
	return (double)time.tv_sec + (double)time.tv_nsec / 1e9;
}

SEPARATE static void compute(double seconds)
{
	for (double end = now() + seconds; now() < end;)
		for (volatile int i = 0; i < 3000; i++)
			;
}

SEPARATE static void write_to_disk(void)
{
	usleep(50000);
	db.rows++;
}

SEPARATE static void flush(void)
{
	pthread_mutex_lock(chosen);
	write_to_disk();
	pthread_mutex_unlock(chosen);
	usleep(2000);
}

SEPARATE static void checkpoint(void)
{
	pthread_mutex_lock(chosen);
	compute(0.02);
	pthread_mutex_unlock(chosen);
	usleep(1000);
}

SEPARATE static void query(void)
{
	pthread_mutex_lock(chosen); /* the query waits here */
	db.rows++;
	pthread_mutex_unlock(chosen);
	usleep(1000);
}

SEPARATE static void rebuild(void)
{
	pthread_rwlock_wrlock(&db.index);
	write_to_disk();
	pthread_rwlock_unlock(&db.index);
	usleep(2000);
}

SEPARATE static void scan(void)
{
	pthread_rwlock_rdlock(&db.index);
	write_to_disk();
	pthread_rwlock_unlock(&db.index);
	usleep(2000);
}

SEPARATE static void look_up(void)
{
	pthread_rwlock_rdlock(&db.index);
	pthread_rwlock_unlock(&db.index);
	usleep(1000);
}

SEPARATE static void insert(void)
{
	pthread_rwlock_wrlock(&db.index);
	pthread_rwlock_unlock(&db.index);
	usleep(1000);
}

/* A barrier of two first waits for the value 2, as a mutex does. */
static void idle(void)
{
	static atomic_int turn;
	int kind = turn++ % 3;

	if (kind == 0) {
		pthread_mutex_lock(chosen);
		pthread_cond_wait(&work_came, chosen);
		pthread_mutex_unlock(chosen);
	} else if (kind == 1) {
		sem_wait(&semaphore);
	} else {
		pthread_barrier_wait(&barrier);
	}
}

static void spin(void)
{
	compute(0.01);
}

SEPARATE static void fill(volatile char *buffer, size_t size)
{
	for (size_t at = 0; at < size; at += 4096)
		buffer[at] = 1;
}

static void churn(void)
{
	enum {
		SIZE = 40 << 20
	};
	char *buffer = malloc(SIZE); /* the scratch buffer */

	fill(buffer, SIZE);
	free(buffer);
}

static void *spin_briefly(void *unused)
{
	compute(0.002);
	return unused;
}

static void spawn(void)
{
	pthread_t task;

	pthread_create(&task, NULL, spin_briefly, NULL);
	pthread_join(task, NULL);
}

static const struct {
	const char *name;
	void (*first)(void), (*others)(void);
} cases[] = {
	{ "sleeping-holder", flush, query },
	{ "heap", flush, query },
	{ "robust", flush, query },
	{ "inheriting", flush, query },
	{ "running-holder", checkpoint, query },
	{ "writer", rebuild, look_up },
	{ "reader", scan, insert },
	{ "idle", spin, idle },
	{ "spin", spin, spin },
	{ "faults", churn, idle },
	{ "tasks", spawn, idle },
};

static void *repeat(void *step)
{
	while (!stop)
		(*(void (**)(void))step)();
	return NULL;
}

SEPARATE static void choose_mutex(const char *name)
{
	pthread_mutexattr_t kind;

	pthread_mutexattr_init(&kind);
	if (!strcmp(name, "robust"))
		pthread_mutexattr_setrobust(&kind, PTHREAD_MUTEX_ROBUST);
	if (!strcmp(name, "inheriting"))
		pthread_mutexattr_setprotocol(&kind, PTHREAD_PRIO_INHERIT);
	if (!strcmp(name, "heap"))
		chosen = malloc(sizeof(pthread_mutex_t)); /* the lock's block */
	pthread_mutex_init(chosen, &kind);
}

int main(int argc, char **argv)
{
	long threads = argc > 2 ? strtol(argv[2], NULL, 10) : 2;
	size_t chosen_case = 0;
	pthread_t thread;

	while (argc > 1 && chosen_case < sizeof(cases) / sizeof(*cases) &&
	       strcmp(cases[chosen_case].name, argv[1]) != 0)
		chosen_case++;
	if (argc < 2 || chosen_case == sizeof(cases) / sizeof(*cases))
		return 2;
	prctl(PR_SET_THP_DISABLE, 1, 0, 0, 0);
	choose_mutex(argv[1]);
	sem_init(&semaphore, 0, 0);
	pthread_barrier_init(&barrier, NULL, 2);
	for (long i = 0; i < threads; i++) {
		pthread_create(
			&thread, NULL, repeat,
			(void *)(i ? &cases[chosen_case].others : &cases[chosen_case].first));
		pthread_setname_np(thread, i ? "other-1" : "first");
	}
	sleep(argc > 3 ? strtoul(argv[3], NULL, 10) : 1);
	stop = 1;
	return 0;
}
