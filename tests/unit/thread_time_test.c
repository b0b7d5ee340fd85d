// SPDX-License-Identifier: GPL-2.0-only
/* From observations of threads to their times and the cause, on recordings made to measure. */
#include <linux/futex.h>

#include "arch/arch.h"
#include "tests/support/scenario.h"
#include "tests/support/unit.h"
#include "util/analysis/time/summary.h"

#define MS UINT64_C(1000000)
#define assert_near(got, wanted) assert_float_equal((got), (wanted), 0.001)

enum {
	RUN_MS = 2000
};

struct story {
	struct scenario scenario;
	struct thread_times times;
	struct notes notes;
	struct recording recording;
	struct symbols *symbols;
	struct thread_account account;
	struct summary_view view;
};

static void story_fini(struct story *story)
{
	thread_account_fini(&story->account);
	symbols_free(story->symbols);
	recording_fini(&story->recording);
	notes_fini(&story->notes);
	thread_times_fini(&story->times);
	scenario_fini(&story->scenario);
}

/* Polled 200 times, over the whole run; 20% of its CPU time is the kernel's. */
static struct polled_thread *add_thread(struct story *story, uint64_t running_ms,
					uint64_t queued_ms, uint64_t asleep_ms)
{
	uint64_t tid = SCENARIO_PID + 1 + story->times.threads.count;

	ARRAY_PUSH(&story->times.threads, (struct polled_thread){ SCENARIO_PID,
								  tid,
								  0,
								  RUN_MS * MS,
								  RUN_MS * MS,
								  running_ms * MS,
								  queued_ms * MS,
								  { 80 * MS, 20 * MS },
								  200,
								  asleep_ms * MS });
	return ARRAY_LAST(&story->times.threads);
}

/* By the last thread. With a holder it is a glibc mutex; without, a condition variable. */
static void add_wait(struct story *story, uint64_t address, uint64_t asleep_ms, uint64_t holder_tid)
{
	size_t thread = story->times.threads.count - 1;

	ARRAY_PUSH(
		&story->times.waits,
		(struct futex_wait){ { thread, 0, SCENARIO_HEAP + address,
				       holder_tid ? FUTEX_WAIT_PRIVATE : FUTEX_WAIT_BITSET_PRIVATE,
				       holder_tid ? 2 : 0, holder_tid },
				     MS,
				     asleep_ms / 10,
				     asleep_ms * MS });
}

static const struct summary_view *summarise(struct story *story, const struct findings *findings)
{
	struct recording_options options = { .decoders = arch_aux_decoders };
	struct error err = { 0 };

	scenario_process(&story->scenario);
	ARRAY_FOR_EACH(thread, &story->times.threads)
		scenario_fork(&story->scenario, .tid = (int32_t)thread->tid);
	scenario_load(&story->scenario, .addr = SCENARIO_HEAP, .time_ns = 1000);
	ARRAY_PUSH(&story->times.stacks, (struct polled_stack){ { SCENARIO_CODE } });
	story->times.run.until_ns = RUN_MS * MS;
	story->times.run.page_size = 4096;
	story->times.run.allowed_cpus = 2;
	thread_times_write(scenario_writer(&story->scenario), &story->times);
	options.file.path = scenario_path(&story->scenario);
	assert_true(recording_open(&story->recording, &options, &story->notes, &err));
	story->symbols =
		symbols_new(&story->recording.machine,
			    &(struct symbol_options){ .instruction_sets = arch_instruction_sets },
			    &story->notes);
	thread_account_init(&story->account, &story->recording, story->symbols);
	assert_true(summary_build(&story->view, &story->account, findings, &err));
	return &story->view;
}

TEST(counts_give_the_sleep_and_polls_only_divide_it)
{
	SCOPED(story) story = { 0 };

	add_thread(&story, 500, 100, 1200);
	add_wait(&story, 0, 600, SCENARIO_PID);
	add_wait(&story, 64, 300, SCENARIO_PID);
	add_wait(&story, 128, 300, 0);
	const struct summary_view *view = summarise(&story, NULL);
	const double wanted[STATE_COUNT] = { 0.4, 0.1, 1.05, 0.35, 0.1 };

	for (int i = 0; i < STATE_COUNT; i++)
		assert_near(view->all.seconds[i], wanted[i]);
	assert_int_equal(view->locks.lock_count, 2);
	assert_near(view->locks.locks[0].wait_seconds, 0.7);
	assert_near(view->locks.locks[1].wait_seconds, 0.35);
	assert_int_equal(view->cause_count, 1);
	assert_int_equal(view->causes[0].kind, CAUSE_LOCK_WAITS);
}

TEST(throttling_that_the_scheduler_does_not_count_is_no_sleep)
{
	SCOPED(story) story = { .times.run.throttled_periods = 19 };

	add_thread(&story, 400, 0, 0);
	const struct summary_view *view = summarise(&story, NULL);

	assert_near(view->all.seconds[STATE_RUNNABLE], 1.6);
	assert_int_equal(view->causes[0].kind, CAUSE_TOO_FEW_CPUS);
	assert_contains(view->causes[0].explanation, "CPU quota in 19 periods");
}

TEST(a_nearly_idle_server_has_no_cause)
{
	SCOPED(story) story = { 0 };

	add_thread(&story, 100, 150, 1750);
	add_wait(&story, 0, 150, SCENARIO_PID);
	assert_int_equal(summarise(&story, NULL)->cause_count, 0);
}

TEST(the_queue_is_charged_to_what_fills_the_cpus)
{
	SCOPED(story) story = { 0 };
	const struct line_summary line = {
		.verdict = VERDICT_FALSE_SHARING, .share = 1, .contended_share = 0.8, .finding = 1
	};

	for (int i = 0; i < 4; i++)
		add_thread(&story, 1000, 1000, 0)->usage.kernel_ns = 0;
	const struct summary_view *view =
		summarise(&story, &(struct findings){ .lines = &line, .line_count = 1 });

	assert_int_equal(view->cause_count, 1);
	assert_int_equal(view->causes[0].kind, CAUSE_FALSE_SHARING);
	assert_near(view->causes[0].share, 0.8);
}

TEST(threads_that_were_never_polled_get_the_cpu_time_that_is_left_over)
{
	SCOPED(story) story = { .times.run = { .has_usage = true,
					       .usage = { 1400 * MS, 300 * MS } } };

	add_thread(&story, 1000, 0, 1000);
	for (int i = 0; i < 100; i++) {
		struct polled_thread *brief = add_thread(&story, 0, 0, 0);

		brief->polls = brief->seen_ns = 0;
		brief->until_ns = 10 * MS;
	}
	const double *seconds = summarise(&story, NULL)->all.seconds;

	assert_near(seconds[STATE_USER], 1.4);
	assert_near(seconds[STATE_KERNEL], 0.3);
	assert_near(seconds[STATE_OTHER_WAIT], 1);
	assert_near(seconds[STATE_UNSEEN], 0.3);
}

TEST(the_process_decides_the_kernels_share_and_each_thread_keeps_its_cpu_time)
{
	SCOPED(story) story = { .times.run = { .has_usage = true,
					       .usage = { 900 * MS, 600 * MS } } };

	add_thread(&story, 1000, 0, 1000);
	add_thread(&story, 500, 0, 1500)->usage.kernel_ns = 40 * MS;
	const struct summary_view *view = summarise(&story, NULL);

	assert_near(view->all.seconds[STATE_KERNEL], 0.6);
	assert_near(time_split_cpu(&view->threads[0]), 1);
}

TEST(in_a_large_pool_the_polled_threads_stand_for_the_rest)
{
	SCOPED(story) story = { 0 };

	for (int i = 0; i < 10; i++) {
		struct polled_thread *missed = add_thread(&story, 0, 0, 0);

		missed->polls = missed->seen_ns = 0;
		add_thread(&story, 100, 0, 2000);
		add_wait(&story, 0, 2000, SCENARIO_PID);
	}
	assert_near(summarise(&story, NULL)->locks.locks[0].wait_seconds, 20 * 1.9);
}

static const char *advice_for(uint64_t regions)
{
	SCOPED(story) story = { .times.run = { .has_usage = true,
					       .usage = { 200 * MS, 1800 * MS, 512000 },
					       .samples_faults = true,
					       .fault_cost_ns = 2000 } };

	add_thread(&story, 2000, 0, 0)->usage = story.times.run.usage;
	for (uint64_t i = 0; i < 1000; i++)
		ARRAY_PUSH(&story.times.faults,
			   (struct fault_sample){ SCENARIO_PID + 1, MS,
						  SCENARIO_HEAP + (i % regions << 21), 0, 512 });
	const struct summary_view *view = summarise(&story, NULL);

	assert_int_equal(view->causes[0].kind, CAUSE_PAGE_FAULTS);
	assert_near(view->faults.kernel_seconds, 1.024);
	return view->faults.advice;
}

TEST(advice_tells_first_touches_from_memory_that_comes_back)
{
	assert_contains(advice_for(1000), "first time");
	assert_contains(advice_for(10), "reuse the buffer");
}

TEST(a_position_outside_its_list_is_damage)
{
	SCOPED(story) story = { 0 };

	add_thread(&story, 500, 0, 1500);
	add_wait(&story, 0, 1500, SCENARIO_PID);
	story.times.waits.items->key.holder_stack = 2;
	assert_false(summarise(&story, NULL)->has_times);
	bool warned = false;

	ARRAY_FOR_EACH(note, &story.notes.list)
		warned |= strstr(note->text, "thread times are damaged") != NULL;
	assert_true(warned);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(counts_give_the_sleep_and_polls_only_divide_it),
		cmocka_unit_test(throttling_that_the_scheduler_does_not_count_is_no_sleep),
		cmocka_unit_test(a_nearly_idle_server_has_no_cause),
		cmocka_unit_test(the_queue_is_charged_to_what_fills_the_cpus),
		cmocka_unit_test(threads_that_were_never_polled_get_the_cpu_time_that_is_left_over),
		cmocka_unit_test(
			the_process_decides_the_kernels_share_and_each_thread_keeps_its_cpu_time),
		cmocka_unit_test(in_a_large_pool_the_polled_threads_stand_for_the_rest),
		cmocka_unit_test(advice_tells_first_touches_from_memory_that_comes_back),
		cmocka_unit_test(a_position_outside_its_list_is_damage),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
