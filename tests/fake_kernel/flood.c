// SPDX-License-Identifier: GPL-2.0-only
/* Hardware that writes SPE records by the clock, whether or not the recorder keeps up. */
#include <time.h>

#include "tests/fake_kernel/kernel.h"
#include "tests/support/spe_encoder.h"
#include "util/base/scoped.h"
#include "util/record/hook.h"

enum {
	RECORD_BYTES = 64,
	BATCH_RECORDS = 2048,
};

static struct {
	bool running;
	pthread_t thread;
	pthread_cond_t wake_up;
	const struct step *step;
} flood = { .wake_up = PTHREAD_COND_INITIALIZER };

static void put_batch(const struct buffer *batch, int32_t cpu)
{
	pthread_mutex_lock(&kernel.lock);
	ARRAY_FOR_EACH(event, &kernel.events) {
		if ((*event)->driver != DRIVER_SPE || (*event)->cpu != cpu)
			continue;
		ring_put_trace(*event, batch->bytes, batch->size, RECORD_BYTES);
		if ((*event)->ring->woken)
			pthread_cond_signal(&flood.wake_up);
	}
	pthread_mutex_unlock(&kernel.lock);
}

/* Hardware is never late, so a thread that was held up does not make up for it in one burst. */
static uint64_t sleep_until(uint64_t due_ns, uint64_t batch_ns)
{
	uint64_t now_ns = run_now_ns();

	if (now_ns < due_ns)
		nanosleep(&(struct timespec){ .tv_nsec = due_ns - now_ns }, NULL);
	return MAX(due_ns, now_ns - 4 * batch_ns) + batch_ns;
}

static void *pour(void *unused UNUSED)
{
	uint64_t batches = step_number(flood.step, "bytes") / RECORD_BYTES / BATCH_RECORDS;
	uint64_t batch_ns = UINT64_C(1000000000) * RECORD_BYTES * BATCH_RECORDS /
			    MAX(step_number(flood.step, "bytes_per_second"), 1);
	uint64_t cpus = step_number(flood.step, "cpus"), due_ns = run_now_ns();
	SCOPED(buffer) batch = { 0 };

	for (int i = 0; i < BATCH_RECORDS; i++)
		spe_put_record(&batch, .ip = 0x401000, .addr = 0x500000 + 8 * i, .latency = 9,
			       .ticks = ticks_of(kernel.now_ns), .size = RECORD_BYTES);
	for (uint64_t i = 0; i < batches; i++) {
		due_ns = sleep_until(due_ns, batch_ns);
		put_batch(&batch, i % MAX(cpus, 1));
	}
	pthread_mutex_lock(&kernel.lock);
	flood.running = false;
	pthread_cond_signal(&flood.wake_up);
	pthread_mutex_unlock(&kernel.lock);
	return NULL;
}

void flood_start(const struct step *step)
{
	flood.step = step;
	flood.running = !pthread_create(&flood.thread, NULL, pour, NULL);
	pthread_detach(flood.thread);
}

bool flood_await_wake_up(const struct timespec *timeout)
{
	struct timespec until;

	if (!flood.running)
		return false;
	clock_gettime(CLOCK_REALTIME, &until);
	until.tv_sec += timeout->tv_sec + (until.tv_nsec + timeout->tv_nsec) / 1000000000;
	until.tv_nsec = (until.tv_nsec + timeout->tv_nsec) % 1000000000;
	if (!ring_any_woke())
		pthread_cond_timedwait(&flood.wake_up, &kernel.lock, &until);
	return true;
}
