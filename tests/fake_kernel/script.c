// SPDX-License-Identifier: GPL-2.0-only
#include "tests/fake_kernel/kernel.h"

#include "util/base/file.h"
#include "util/base/scoped.h"
#include "util/record/hook.h"

enum {
	STEP_NS = 25 * CLOCK_NS_PER_TICK
};

struct fake_kernel kernel = { .lock = PTHREAD_MUTEX_INITIALIZER, .target_pid = 4242 };

bool step_is(const struct step *step, const char *verb)
{
	return strcspn(step->text, " ") == strlen(verb) && !strncmp(step->text, verb, strlen(verb));
}

const char *step_text(const struct step *step, const char *key)
{
	SCOPED_FREE char *start = xasprintf(" %s=", key);
	const char *found = strstr(step->text, start);

	return found ? found + strlen(start) : "";
}

uint64_t step_number(const struct step *step, const char *key)
{
	return strtoull(step_text(step, key), NULL, 10);
}

void script_load(void)
{
	if (kernel.settings)
		return;
	char *text = alloc_checked(file_read_text(getenv("FAKE_KERNEL"), SIZE_MAX));

	for (char *line; (line = strsep(&text, "\n"));)
		ARRAY_PUSH(&kernel.script, (struct step){ line });
	kernel.settings = kernel.script.items;
	kernel.now_ns = run_now_ns() / STEP_NS * STEP_NS;
}

static void stall(const struct step *step)
{
	kernel.stalled = step_number(step, "on");
}

static void wake_all(const struct step *step UNUSED)
{
	ARRAY_FOR_EACH(event, &kernel.events)
		if ((*event)->ring)
			(*event)->ring->woken = true;
}

static const struct {
	const char *verb;
	void (*perform)(const struct step *step);
} verbs[] = {
	{ "exec", activity_exec },    { "task", activity_task }, { "mmap", activity_mmap },
	{ "access", access_perform }, { "loss", activity_loss }, { "stall", stall },
	{ "wake", wake_all },	      { "flood", flood_start },
};

bool script_run_until_wake_up(void)
{
	if (kernel.next_step == kernel.script.count)
		return false;
	while (kernel.next_step < kernel.script.count && (kernel.stalled || !ring_any_woke())) {
		const struct step *step = &kernel.script.items[kernel.next_step++];

		kernel.now_ns += STEP_NS;
		for (size_t i = 0; i < COUNT_OF(verbs); i++)
			if (step_is(step, verbs[i].verb))
				verbs[i].perform(step);
	}
	return true;
}
