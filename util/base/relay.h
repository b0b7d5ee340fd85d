// SPDX-License-Identifier: GPL-2.0-only
/*
 * The second stage of a pipeline: hands each full buffer to a thread of its own, while the caller
 * fills the next. What that stage uses, nothing else may until relay_wait() has returned.
 */
#pragma once

#include <pthread.h>
#include <semaphore.h>

#include "util/base/buffer.h"
#include "util/base/error.h"

/* Set the first two members and zero the rest. Until it is started, it has no thread. */
struct relay {
	bool (*consume)(void *context, const struct buffer *batch, struct error *err);
	void *context;
	bool threaded, busy, stopping, failed;
	pthread_t thread;
	sem_t given, consumed;
	struct buffer batch;
	struct error err;
};

void relay_start(struct relay *relay);

/* Takes the contents of @batch, and leaves it empty. A failure is that of an earlier batch. */
bool relay_give(struct relay *relay, struct buffer *batch, struct error *err);

bool relay_wait(struct relay *relay, struct error *err);
void relay_fini(struct relay *relay);
