// SPDX-License-Identifier: GPL-2.0-only
#include "util/base/relay.h"

#include "util/base/thread.h"

static void await(sem_t *semaphore)
{
	while (sem_wait(semaphore))
		continue;
}

static void consume(struct relay *relay)
{
	relay->failed = !relay->consume(relay->context, &relay->batch, &relay->err);
	relay->batch.size = 0;
}

static void *serve(void *context)
{
	struct relay *relay = context;

	for (await(&relay->given); !relay->stopping; await(&relay->given)) {
		consume(relay);
		sem_post(&relay->consumed);
	}
	return NULL;
}

void relay_start(struct relay *relay)
{
	sem_init(&relay->given, 0, 0);
	sem_init(&relay->consumed, 0, 0);
	relay->threaded = thread_start_beside(&relay->thread, serve, relay);
}

bool relay_wait(struct relay *relay, struct error *err)
{
	if (relay->busy)
		await(&relay->consumed);
	relay->busy = false;
	if (relay->failed)
		*err = relay->err;
	return !relay->failed;
}

bool relay_give(struct relay *relay, struct buffer *batch, struct error *err)
{
	if (!relay_wait(relay, err))
		return false;
	struct buffer empty = relay->batch;

	relay->batch = *batch;
	*batch = empty;
	relay->busy = relay->threaded;
	if (relay->threaded)
		sem_post(&relay->given);
	else
		consume(relay);
	return true;
}

void relay_fini(struct relay *relay)
{
	struct error ignored;

	if (relay->threaded) {
		relay_wait(relay, &ignored);
		relay->stopping = true;
		sem_post(&relay->given);
		pthread_join(relay->thread, NULL);
	}
	buffer_fini(&relay->batch);
}
