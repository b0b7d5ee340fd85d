// SPDX-License-Identifier: GPL-2.0-only
/*
 * Gives records to a writer on a thread of its own: the kernel takes as long to accept them as the
 * caller takes to make the next. Nothing else may use the writer until relay_wait() has returned.
 */
#pragma once

#include <pthread.h>
#include <semaphore.h>

#include "util/perfdata/writer.h"

/* Set @writer and zero the rest. Unless it is started, it writes on the caller's thread. */
struct relay {
	struct writer *writer;
	bool threaded, busy, stopping, failed;
	pthread_t thread;
	sem_t given, written;
	struct buffer records;
	struct error err;
};

void relay_start(struct relay *relay);

/* Takes the contents of @records, and leaves it empty. A failure may be that of an earlier call. */
bool relay_give(struct relay *relay, struct buffer *records, struct error *err);

bool relay_wait(struct relay *relay, struct error *err);
void relay_fini(struct relay *relay);
