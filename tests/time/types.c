// SPDX-License-Identifier: GPL-2.0-only
/* Two threads use structs in known ways. Each works for a fixed amount of CPU time. */
#include <pthread.h>
#include <stdlib.h>
#include <time.h>

/* Each thread has its own. */
struct particle {
	double x;
	char name[120];
	double speed;
	char history[120];
};

struct link {
	long sent;
	long received;
};

/* Each thread writes one member of the link. */
struct port {
	char state;
	struct link link;
	unsigned mode : 3, retries : 9;
} __attribute__((aligned(64))) port;

struct unused {
	char tag;
	long value;
} unused;

enum {
	PARTICLES = 1 << 14
};

__attribute__((noinline)) static void step(struct particle *particles)
{
	for (long i = 0; i < PARTICLES; i++)
		particles[i].x += particles[i].speed;
}

static double cpu_seconds(void)
{
	struct timespec time;

	clock_gettime(CLOCK_THREAD_CPUTIME_ID, &time);
	return (double)time.tv_sec + (double)time.tv_nsec / 1e9;
}

static void *work(void *counter)
{
	struct particle *particles = calloc(PARTICLES, sizeof(*particles));

	while (cpu_seconds() < 0.4) {
		step(particles);
		for (int i = 0; i < 3000; i++)
			__atomic_fetch_add((long *)counter, 1, __ATOMIC_RELAXED);
	}
	return particles;
}

int main(void)
{
	pthread_t sender, receiver;

	pthread_create(&sender, NULL, work, &port.link.sent);
	pthread_create(&receiver, NULL, work, &port.link.received);
	return pthread_join(sender, NULL) || pthread_join(receiver, NULL);
}
