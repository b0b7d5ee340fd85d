// SPDX-License-Identifier: GPL-2.0-only
#include "util/record/run/loop.h"

#include <errno.h>

#include "util/base/clock.h"
#include "util/base/scoped.h"
#include "util/record/run/event_control.h"

/*
 * A record gets its time before it reaches its ring, and a virtual CPU can be held up in between.
 */
static const uint64_t late_arrival_ns = 10000000;
static const uint64_t never = UINT64_MAX;

struct loop {
	struct run *run;
	struct pollfd *watched; /* each ring, then the signals */
	uint64_t *tick_ns; /* for each hook */
	uint64_t begin_ns, end_ns, drain_ns;
	bool stopped;
};

static void loop_fini(struct loop *loop)
{
	free(loop->watched);
	free(loop->tick_ns);
}

static void loop_init(struct loop *loop)
{
	struct event_set *set = &loop->run->events;
	const struct plan *plan = set->plan;

	loop->watched = xcalloc(set->rings.count + 1, sizeof(*loop->watched));
	for (size_t i = 0; i < set->rings.count; i++)
		loop->watched[i] = event_control_watch(set, &set->rings.items[i]);
	loop->watched[set->rings.count] = (struct pollfd){ loop->run->signals.fd, POLLIN };
	loop->tick_ns = xcalloc(plan->hooks.count + 1, sizeof(*loop->tick_ns));
	for (size_t i = 0; i < plan->hooks.count; i++)
		loop->tick_ns[i] = plan->hooks.items[i].tick ? 0 : never;
	loop->begin_ns = run_now_ns() + plan->request->delay_ns;
	loop->end_ns = never;
}

static void begin_if_due(struct loop *loop, uint64_t now_ns)
{
	struct run *run = loop->run;
	uint64_t duration_ns = run->plan->request->duration_ns;

	if (now_ns < loop->begin_ns)
		return;
	event_control_start_sampling(&run->events);
	run->sampling_since_ns = now_ns;
	loop->begin_ns = never;
	loop->end_ns = duration_ns ? now_ns + duration_ns : never;
}

static bool tick_if_due(struct loop *loop, uint64_t now_ns, struct error *err)
{
	struct run *run = loop->run;

	for (size_t i = 0; run->sampling_since_ns && i < run->plan->hooks.count; i++) {
		const struct run_hook *hook = &run->plan->hooks.items[i];

		if (now_ns < loop->tick_ns[i])
			continue;
		loop->tick_ns[i] = never;
		if (!hook->tick(hook->self, run, now_ns, &loop->tick_ns[i], err))
			return false;
	}
	return true;
}

static bool drain_if_due(struct loop *loop, uint64_t now_ns, struct error *err)
{
	struct run *run = loop->run;

	if (now_ns < loop->drain_ns)
		return true;
	loop->drain_ns = now_ns + run->plan->drain_interval_ns;
	return intake_drain(&run->intake, now_ns + run->clock_offset_ns - late_arrival_ns, err);
}

static struct timespec time_to_sleep(const struct loop *loop)
{
	const struct run *run = loop->run;
	uint64_t until = MIN(loop->drain_ns, MIN(loop->begin_ns, loop->end_ns));
	uint64_t now = run_now_ns();

	for (size_t i = 0; run->sampling_since_ns && i < run->plan->hooks.count; i++)
		until = MIN(until, loop->tick_ns[i]);
	uint64_t left = until > now ? until - now : 0;

	return (struct timespec){ left / NS_PER_SECOND, left % NS_PER_SECOND };
}

/* Returns whether a sampled thread still lives. */
static bool answer_rings(struct loop *loop)
{
	struct event_set *set = &loop->run->events;
	bool live = false;

	for (size_t i = 0; i < set->rings.count; i++) {
		struct cpu_ring *ring = &set->rings.items[i];
		struct pollfd *watched = &loop->watched[i];

		if (watched->revents)
			loop->drain_ns = 0;
		if (watched->revents & ~POLLIN) {
			ring->live_thread++;
			*watched = event_control_watch(set, ring);
		}
		live |= watched->fd >= 0;
	}
	return live;
}

static bool sleep_until_needed(struct loop *loop, struct error *err)
{
	struct run *run = loop->run;
	size_t rings = run->events.rings.count;
	struct timespec timeout = time_to_sleep(loop);

	if (ppoll(loop->watched, rings + 1, &timeout, NULL) < 0)
		return errno == EINTR || error_system(err, errno, "cannot wait for samples");
	loop->stopped = !answer_rings(loop) && request_attaches(run->plan->request);
	if (loop->watched[rings].revents) {
		run->stop = signals_take(&run->signals);
		loop->stopped |= run->stop.number || workload_has_ended(&run->workload);
	}
	return true;
}

bool loop_until_stopped(struct run *run, struct error *err)
{
	SCOPED(loop) loop = { run };

	loop_init(&loop);
	begin_if_due(&loop, run_now_ns());
	if (run->workload.pid && !workload_release(&run->workload, err))
		return false;
	for (uint64_t now_ns; !loop.stopped && (now_ns = run_now_ns()) < loop.end_ns;) {
		begin_if_due(&loop, now_ns);
		if (!drain_if_due(&loop, now_ns, err) || !tick_if_due(&loop, run_now_ns(), err) ||
		    !sleep_until_needed(&loop, err))
			return false;
	}
	return true;
}
