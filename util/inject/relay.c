// SPDX-License-Identifier: GPL-2.0-only
#include "util/inject/relay.h"

static void await(sem_t *semaphore)
{
	while (sem_wait(semaphore))
		continue;
}

static void write_records(struct relay *relay)
{
	relay->failed = !writer_add_records(relay->writer, relay->records.bytes,
					    relay->records.size, &relay->err);
	relay->records.size = 0;
}

static void *serve(void *context)
{
	struct relay *relay = context;

	for (await(&relay->given); !relay->stopping; await(&relay->given)) {
		write_records(relay);
		sem_post(&relay->written);
	}
	return NULL;
}

void relay_start(struct relay *relay)
{
	sem_init(&relay->given, 0, 0);
	sem_init(&relay->written, 0, 0);
	relay->threaded = !pthread_create(&relay->thread, NULL, serve, relay);
}

bool relay_wait(struct relay *relay, struct error *err)
{
	if (relay->busy)
		await(&relay->written);
	relay->busy = false;
	if (relay->failed)
		*err = relay->err;
	return !relay->failed;
}

bool relay_give(struct relay *relay, struct buffer *records, struct error *err)
{
	if (!relay_wait(relay, err))
		return false;
	struct buffer empty = relay->records;

	relay->records = *records;
	*records = empty;
	relay->busy = relay->threaded;
	if (relay->threaded)
		sem_post(&relay->given);
	else
		write_records(relay);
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
	buffer_fini(&relay->records);
}
