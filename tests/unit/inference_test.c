// SPDX-License-Identifier: GPL-2.0-only
/* Verdicts from the software sampler's evidence, on stories whose timing is known. */
#include <math.h>

#include "tests/support/scanned.h"
#include "tests/support/unit.h"
#include "util/analysis/findings/findings_source.h"

enum {
	TICKS = 2000, /* of each CPU */
	PERIOD_NS = 250000,
	HIT_NS = 8000,
	IDLE = -1, /* an offset: the tick is on private data */
};

#define LINE (SCENARIO_HEAP + 0x1000)

struct story {
	struct scenario scenario;
	struct scanned scanned;
	struct symbols *symbols;
	struct contention contention;
	struct findings_source source;
	uint64_t dice;
};

static void story_fini(struct story *story)
{
	findings_source_fini(&story->source);
	contention_fini(&story->contention);
	symbols_free(story->symbols);
	scanned_fini(&story->scanned);
	scenario_fini(&story->scenario);
}

#define STORY                                                       \
	SCOPED(story) story = { .scenario.source = SCENARIO_SOFT }; \
	scenario_process(&story.scenario, .name = "app")

struct act {
	int tick, cpu, offset;
	int code; /* an offset in the program */
	int generation; /* of the CPU's thread */
	bool reads, presumed;
	uint64_t delay_ns;
	uint64_t periods; /* that the sample stands for, if more than one */
	enum sample_role role;
};

static void add_act(struct story *story, struct act act)
{
	struct scenario_access access = {
		.time_ns = (act.tick + 1ULL) * PERIOD_NS + act.cpu * 3000ULL + act.delay_ns,
		.tid = SCENARIO_PID + 1 + act.cpu + 2 * act.generation,
		.cpu = act.cpu,
		.ip = SCENARIO_CODE + act.code,
		.addr = act.offset == IDLE ? SCENARIO_HEAP + 256ULL * act.cpu : LINE + act.offset,
		.size = 8,
		.role = act.role,
		.period = act.periods * PERIOD_NS,
		.presumed = act.presumed,
	};

	(act.reads ? scenario_add_load : scenario_add_store)(&story->scenario, access);
}

/* From 0 to @sides - 1, the same in every run. */
static int roll(struct story *story, int sides)
{
	return (int)(hash_mix(hash_mix(0, ++story->dice), 0) % sides);
}

#define ACT(...) add_act(&story, (struct act){ __VA_ARGS__ })

static enum verdict verdict_of(struct story *story)
{
	static const struct instruction_set *const no_sets[] = { NULL };
	struct scanned *scanned = &story->scanned;
	struct error err;

	scanned_read(scanned, &story->scenario);
	story->symbols = symbols_new(&scanned->recording.machine,
				     &(struct symbol_options){ .instruction_sets = no_sets },
				     &scanned->notes);
	assert_true(contention_find(&story->contention, &scanned->recording, story->symbols,
				    &(struct contention_options){ 0 }, &err));
	findings_source_init(&story->source, &story->contention);
	const struct findings *findings = &story->source.findings;

	assert_in_range(findings->finding_count, 0, 1);
	assert_int_equal(findings->line_count,
			 findings->finding_count ? findings->list->line_count : 0);
	return findings->finding_count ? findings->list->total->verdict : VERDICT_NONE;
}

TEST(turns_of_two_milliseconds_are_no_contention)
{
	STORY;
	for (int tick = 0; tick < TICKS; tick++)
		for (int cpu = 0; cpu < 2; cpu++)
			ACT(tick, cpu, tick / 8 % 2 == cpu ? 8 * cpu : IDLE);
	assert_int_equal(verdict_of(&story), VERDICT_NONE);
}

/* The second CPU's timer fires @late_ns after the first's. */
static enum verdict verdict_of_turns(uint64_t turn_ns, uint64_t late_ns, int ticks)
{
	STORY;
	for (int tick = 0; tick < ticks; tick++)
		for (int cpu = 0; cpu < 2; cpu++) {
			uint64_t time_ns = (uint64_t)tick * PERIOD_NS + cpu * late_ns;
			bool has_turn = !turn_ns || (int)(time_ns / turn_ns % 2) == cpu;

			ACT(tick, cpu, has_turn ? 8 * cpu : IDLE, .delay_ns = cpu * late_ns);
		}
	return verdict_of(&story);
}

TEST(turns_of_about_one_period_are_no_contention)
{
	assert_int_equal(verdict_of_turns(317000, 20000, TICKS), VERDICT_NONE);
	assert_int_equal(verdict_of_turns(317000, 220000, TICKS), VERDICT_NONE);
}

TEST(timers_that_never_fire_together_do_not_look_like_turns)
{
	for (uint64_t late_ns = 0; late_ns < PERIOD_NS; late_ns += 41000)
		assert_int_equal(verdict_of_turns(0, late_ns, 3000), VERDICT_FALSE_SHARING);
}

/* Each turn lasts three periods; then both threads wait for a CPU, the next one @wait periods. */
static enum verdict verdict_of_turns_under_load(int wait)
{
	STORY;
	for (int turn = 0; turn < 400; turn++)
		for (int tick = 0; tick < 3; tick++)
			ACT(turn / 2 * 100 + turn % 2 * (3 + wait) + tick, turn % 2, turn % 2 * 8);
	return verdict_of(&story);
}

TEST(turns_on_a_busy_machine_are_no_contention)
{
	for (int wait = 0; wait < 40; wait += 3)
		assert_int_equal(verdict_of_turns_under_load(wait), VERDICT_NONE);
}

/* A tracer samples both CPUs at once, but on a busy machine it may get a thread's stale state. */
TEST(one_close_pair_among_hand_overs_proves_nothing_in_a_short_run)
{
	STORY;
	for (int turn = 0; turn < 24; turn++)
		for (int tick = 0; tick < 2; tick++)
			ACT(turn / 2 * 30 + turn % 2 * 2 + tick, turn % 2, turn % 2 * 8,
			    .delay_ns = turn % 2 ? 0 : 6000);
	ACT(400, 0, 0);
	ACT(400, 1, 8);
	assert_int_equal(verdict_of(&story), VERDICT_NONE);
}

/* A short run. Eight padded slots go to whichever CPU is free, and never to both at once. */
static enum verdict verdict_of_padded_jobs(int seed, int least_rest)
{
	int used_at[8] = { 0 }, used_by[8] = { 0 };

	STORY;
	story.dice = UINT64_C(1000000) * seed;
	for (int tick = 4; tick < 124; tick++)
		for (int cpu = 0; cpu < 2; cpu++) {
			int slot;

			do
				slot = roll(&story, 8);
			while (used_by[slot] != cpu && tick - used_at[slot] < least_rest);
			used_at[slot] = tick;
			used_by[slot] = cpu;
			ACT(tick, cpu, 64 * slot);
		}
	return verdict_of(&story);
}

TEST(padded_slots_that_change_hands_between_two_ticks_are_no_true_sharing)
{
	for (int seed = 0; seed < 20; seed++) {
		assert_int_equal(verdict_of_padded_jobs(seed, 1), VERDICT_NONE);
		assert_int_equal(verdict_of_padded_jobs(seed, 2), VERDICT_NONE);
		assert_int_equal(verdict_of_padded_jobs(seed, 0), VERDICT_TRUE_SHARING);
	}
}

/* The two CPUs are seen together six times, each time on other words of one mutex. */
static enum verdict verdict_of_few_pairs(bool words_change_hands)
{
	STORY;
	for (int tick = 0; tick < 510; tick++)
		for (int cpu = 0; cpu < 2; cpu++)
			ACT(tick, cpu,
			    tick % 100 ? IDLE : 8 * (cpu ^ (words_change_hands && tick % 200)));
	return verdict_of(&story);
}

TEST(a_few_pairs_that_miss_each_other_prove_no_false_sharing)
{
	assert_int_equal(verdict_of_few_pairs(false), VERDICT_FALSE_SHARING);
	assert_int_equal(verdict_of_few_pairs(true), VERDICT_UNCLEAR);
}

/* One task reads a word and now and then is seen to write it; the other reads the next word. */
TEST(tasks_that_often_swap_cpus_do_not_share_a_word_that_is_seldom_seen_written)
{
	STORY;
	for (int tick = 0; tick < 620; tick++)
		for (int cpu = 0; cpu < 2; cpu++) {
			bool is_owner = (tick / 186 + cpu) % 2;
			bool writes = is_owner && tick % 62 == 58;

			ACT(tick, cpu, is_owner ? 0 : 8, .reads = !writes);
		}
	assert_int_equal(verdict_of(&story), VERDICT_FALSE_SHARING);
}

TEST(a_short_fight_among_long_turns_is_found)
{
	STORY;
	for (int tick = 0; tick < TICKS; tick++)
		for (int cpu = 0; cpu < 2; cpu++)
			ACT(tick, cpu, tick < 100 || tick / 200 % 2 == cpu ? 8 * cpu : IDLE);
	assert_int_equal(verdict_of(&story), VERDICT_FALSE_SHARING);
	assert_int_equal(story.source.findings.doubts, 0);
	assert_in_range(story.source.findings.lines->contended, 190, 230);
}

TEST(threads_that_inherit_a_slot_do_not_share_it)
{
	STORY;
	for (int tick = 0; tick < TICKS; tick++)
		for (int cpu = 0; cpu < 2; cpu++)
			ACT(tick, cpu, 8 * cpu, .generation = tick / 12);
	assert_int_equal(verdict_of(&story), VERDICT_FALSE_SHARING);
}

TEST(a_lock_and_its_data_are_true_sharing_however_unequal_the_threads)
{
	STORY;
	for (int tick = 0; tick < TICKS; tick++)
		for (int cpu = 0; cpu < 2; cpu++)
			ACT(tick, cpu, cpu && tick % 25 ? IDLE : 8 * (tick % 2));
	assert_int_equal(verdict_of(&story), VERDICT_TRUE_SHARING);
}

static enum verdict verdict_of_total(int every)
{
	STORY;
	for (int tick = 0; tick < TICKS; tick++)
		for (int cpu = 0; cpu < 2; cpu++)
			ACT(tick, cpu, roll(&story, every) ? 8 + 8 * cpu : 0);
	return verdict_of(&story);
}

TEST(a_common_total_moves_the_line_anyway_unless_it_is_seldom_touched)
{
	assert_int_equal(verdict_of_total(2), VERDICT_TRUE_SHARING);
	assert_int_equal(verdict_of_total(4), VERDICT_TRUE_SHARING);
	assert_int_equal(verdict_of_total(20), VERDICT_FALSE_SHARING);
	assert_int_equal(verdict_of_total(1000), VERDICT_FALSE_SHARING);
}

/* Each CPU writes its own index, and in @percent of its samples reads the other's. */
static enum verdict verdict_of_ring(int percent)
{
	STORY;
	for (int tick = 0; tick < TICKS; tick++)
		for (int cpu = 0; cpu < 2; cpu++) {
			bool glances = roll(&story, 100) < percent;

			ACT(tick, cpu, 8 * (glances ? !cpu : cpu), .reads = glances);
		}
	return verdict_of(&story);
}

TEST(a_ring_is_falsely_shared_unless_its_sides_wait_for_each_other)
{
	for (int percent = 0; percent <= 12; percent += 3)
		assert_int_equal(verdict_of_ring(percent), VERDICT_FALSE_SHARING);
	assert_int_equal(verdict_of_ring(50), VERDICT_TRUE_SHARING);
}

TEST(a_private_counter_beside_the_total_of_two_others_is_mixed)
{
	STORY;
	for (int tick = 0; tick < TICKS; tick++)
		for (int cpu = 0; cpu < 3; cpu++)
			ACT(tick, cpu, cpu == 2 ? 8 : 0, .generation = cpu);
	assert_int_equal(verdict_of(&story), VERDICT_MIXED);
	assert_true(judgement_shares(story.contention.lines->judgement, 0, 8));
	assert_false(judgement_shares(story.contention.lines->judgement, 8, 8));
}

TEST(a_thread_that_sums_the_counters_leaves_them_falsely_shared)
{
	STORY;
	for (int tick = 0; tick < TICKS; tick++) {
		for (int cpu = 0; cpu < 2; cpu++)
			ACT(tick, cpu, 8 * cpu);
		if (!roll(&story, 20))
			ACT(tick, 2, 8 * roll(&story, 2), .generation = 1, .reads = true);
	}
	assert_int_equal(verdict_of(&story), VERDICT_FALSE_SHARING);
}

/* Every @job_ns both CPUs move on to another of eight slots, which is @apart from the other's. */
static enum verdict verdict_of_jobs(uint64_t job_ns, int apart)
{
	STORY;
	for (int tick = 0; tick < TICKS; tick++)
		for (int cpu = 0; cpu < 2; cpu++) {
			/* Real timers drift apart at every context switch. */
			uint64_t delay_ns = cpu * (tick / 10 * 37000ULL % (PERIOD_NS - 3000));
			uint64_t job =
				(tick * (uint64_t)PERIOD_NS + delay_ns + cpu * 3000ULL) / job_ns;

			ACT(tick, cpu, (int)(job + (uint64_t)cpu * apart) % 8 * 8,
			    .delay_ns = delay_ns);
		}
	return verdict_of(&story);
}

TEST(slots_that_change_threads_are_shared_only_if_two_cpus_have_one_at_once)
{
	static const uint64_t jobs_ns[] = { 150000, 410000, 2100000, 50000000 };

	for (size_t i = 0; i < COUNT_OF(jobs_ns); i++) {
		assert_int_equal(verdict_of_jobs(jobs_ns[i], 3), VERDICT_FALSE_SHARING);
		assert_int_equal(verdict_of_jobs(jobs_ns[i], 0), VERDICT_TRUE_SHARING);
	}
}

/*
 * Each round the two threads swap slots. On a busy machine they overlap for a moment in some
 * rounds, and in others the one starts the next round soon after the other has ended the last.
 */
TEST(slots_that_change_threads_on_a_busy_machine_are_falsely_shared)
{
	STORY;
	for (int stretch = 0; stretch < 300; stretch++) {
		bool overlap = stretch % 3 == 0;
		int first = stretch % 2;

		for (int tick = 0; tick < 6; tick++) {
			ACT(100 * stretch + tick, 0, 8 * first);
			ACT(100 * stretch + tick + (overlap ? 0 : 7), 1,
			    8 * (overlap ? !first : first));
		}
	}
	assert_int_equal(verdict_of(&story), VERDICT_FALSE_SHARING);
}

TEST(threads_that_are_sampled_once_each_count_too)
{
	STORY;
	for (int tick = 0; tick < TICKS; tick++)
		for (int cpu = 0; cpu < 2; cpu++)
			ACT(tick, cpu, 8 * cpu, .generation = tick);
	assert_int_equal(verdict_of(&story), VERDICT_FALSE_SHARING);
}

TEST(one_thread_that_changes_cpus_contends_with_nobody)
{
	STORY;
	for (int tick = 0; tick < TICKS; tick++)
		scenario_store(&story.scenario, .time_ns = (tick + 1ULL) * PERIOD_NS,
			       .cpu = tick % 2, .addr = LINE + tick % 2 * 8ULL, .size = 8);
	assert_int_equal(verdict_of(&story), VERDICT_NONE);
	assert_contains(story.source.findings.why_inconclusive, "Only one thread");
}

TEST(a_constant_beside_the_word_that_all_update_is_true_sharing)
{
	STORY;
	for (int tick = 0; tick < TICKS; tick++)
		for (int cpu = 0; cpu < 2; cpu++) {
			bool on_constant = roll(&story, 10);

			ACT(tick, cpu, on_constant ? 0 : 8, .reads = on_constant);
		}
	assert_int_equal(verdict_of(&story), VERDICT_TRUE_SHARING);
}

TEST(sixty_four_bytes_that_all_update_are_true_sharing)
{
	STORY;
	for (int tick = 0; tick < TICKS; tick++)
		for (int cpu = 0; cpu < 2; cpu++)
			scenario_store(&story.scenario, .time_ns = (tick + 1ULL) * PERIOD_NS + cpu,
				       .cpu = cpu, .tid = SCENARIO_PID + cpu,
				       .addr = LINE + roll(&story, 64), .size = 1);
	assert_int_equal(verdict_of(&story), VERDICT_TRUE_SHARING);
}

TEST(an_array_of_many_lines_is_one_finding)
{
	for (int apart = 0; apart <= 8; apart += 8) {
		STORY;
		for (int tick = 0; tick < TICKS; tick++)
			for (int cpu = 0; cpu < 2; cpu++)
				ACT(tick, cpu, 64 * roll(&story, 512) + apart * cpu);
		assert_int_equal(verdict_of(&story),
				 apart ? VERDICT_FALSE_SHARING : VERDICT_TRUE_SHARING);
		assert_in_range(story.source.findings.list->line_count, 480, 512);
		assert_true(story.source.findings.list->total->contended_share > 0.8);
	}
}

TEST(halves_of_an_array_that_change_hands_are_no_contention)
{
	STORY;
	for (int tick = 0; tick < TICKS; tick++)
		for (int cpu = 0; cpu < 2; cpu++)
			ACT(tick, cpu,
			    64 * (roll(&story, 32) + 32 * ((tick / 50 + cpu) % 2)) + 8 * cpu);
	assert_int_equal(verdict_of(&story), VERDICT_NONE);
}

TEST(an_access_that_straddles_two_lines_contends_on_the_second)
{
	STORY;
	for (int tick = 0; tick < TICKS; tick++)
		for (int cpu = 0; cpu < 2; cpu++)
			ACT(tick, cpu, 60 + 8 * cpu);
	assert_int_equal(verdict_of(&story), VERDICT_FALSE_SHARING);
	assert_int_equal(story.source.findings.lines->address, LINE + 64);
	assert_int_equal(story.source.findings.lines->samples, 2 * TICKS);
	assert_int_equal(counts_get(&story.source.findings.lines->counts, COUNTER_SAMPLES), TICKS);
}

TEST(an_access_that_straddles_two_contended_lines_counts_once)
{
	STORY;
	for (int tick = 0; tick < TICKS; tick++) {
		ACT(tick, 0, 60);
		ACT(tick, 1, roll(&story, 2) ? 0 : 72);
	}
	assert_int_equal(verdict_of(&story), VERDICT_FALSE_SHARING);
	assert_int_equal(story.source.findings.list->line_count, 2);
	assert_int_equal(story.source.findings.list->total->samples, 2 * TICKS);
}

TEST(the_key_does_not_depend_on_which_writer_is_busiest)
{
	for (int busiest = 0; busiest < 2; busiest++) {
		STORY;
		for (int tick = 0; tick < TICKS; tick++)
			for (int cpu = 0; cpu < 2; cpu++)
				ACT(tick, cpu, cpu == busiest || roll(&story, 2) ? 8 * cpu : IDLE,
				    .code = 0xa + cpu);
		assert_int_equal(verdict_of(&story), VERDICT_FALSE_SHARING);
		assert_string_equal(story.source.findings.list->key, "false-sharing:in app+0xa");
	}
}

/* The first CPU is always on the line; the second is there in a tenth of its samples. */
static double contended_part(bool in_bursts)
{
	STORY;
	for (int tick = 0; tick < TICKS; tick++) {
		bool visits = in_bursts ? tick % 40 < 4 : !roll(&story, 10);

		ACT(tick, 0, 0);
		ACT(tick, 1, visits ? 8 : IDLE);
	}
	assert_int_equal(verdict_of(&story), VERDICT_FALSE_SHARING);
	return story.source.findings.lines->contended_share / story.source.findings.lines->share;
}

TEST(a_partner_in_bursts_contends_for_less_than_one_that_is_seldom_sampled)
{
	assert_in_range(100 * contended_part(true), 15, 22);
	assert_in_range(100 * contended_part(false), 80, 100);
}

/* The first fifth is sampled all the time, and the rest in one window of every four. */
TEST(samples_in_windows_weigh_as_much_as_the_time_they_stand_for)
{
	STORY;
	for (int tick = 0; tick < 5 * TICKS; tick++)
		for (int cpu = 0; cpu < 2 && (tick < TICKS || tick / 50 % 4 == 0); cpu++)
			ACT(tick, cpu, cpu && tick < 4 * TICKS ? IDLE : 8 * cpu,
			    .periods = tick < TICKS ? 1 : 4);
	assert_int_equal(verdict_of(&story), VERDICT_FALSE_SHARING);
	assert_int_equal(llround(100 * story.source.findings.lines->share), 60);
	assert_int_equal(llround(100 * story.source.findings.lines->contended_share), 20);
}

TEST(a_finding_says_when_it_happened)
{
	STORY;
	for (int tick = 0; tick < TICKS; tick++)
		for (int cpu = 0; cpu < 2; cpu++)
			ACT(tick, cpu, cpu && tick / 500 != 2 ? IDLE : 8 * cpu);
	assert_int_equal(verdict_of(&story), VERDICT_FALSE_SHARING);
	assert_int_equal(story.source.findings.lines->from_ns / PERIOD_NS, 1001);
	assert_int_equal(story.source.findings.lines->until_ns / PERIOD_NS, 1500);
}

/* Two threads with private data, which run together in one of @every stretches of time. */
static unsigned doubts_of_clean_run(int cpus, int every)
{
	STORY;
	for (int tick = 0; tick < 2 * TICKS; tick++)
		for (int thread = 0; thread < 2; thread++)
			if (cpus > 1 && tick / 40 % every == 0 ? true : tick / 20 % 2 == thread)
				ACT(tick, thread % cpus, IDLE, .generation = thread);
	assert_int_equal(verdict_of(&story), VERDICT_NONE);
	assert_int_equal(!story.source.findings.doubts, !story.source.findings.why_inconclusive);
	return story.source.findings.doubts;
}

TEST(a_clean_run_is_conclusive_only_if_its_threads_ran_at_once)
{
	assert_int_equal(doubts_of_clean_run(2, 1), 0);
	assert_int_equal(doubts_of_clean_run(2, 4), 0);
	assert_int_equal(doubts_of_clean_run(2, 100), DOUBT_NOT_AT_ONCE);
	assert_int_equal(doubts_of_clean_run(1, 1), DOUBT_NOT_AT_ONCE);
}

TEST(a_launcher_on_another_cpu_does_not_hide_that_the_program_had_one)
{
	STORY;
	ACT(0, 1, IDLE, .generation = 2);
	for (int tick = 1; tick < 2 * TICKS; tick++)
		ACT(tick, 0, IDLE, .generation = tick / 20 % 2);
	assert_int_equal(verdict_of(&story), VERDICT_NONE);
	assert_non_null(strstr(story.source.findings.why_inconclusive,
			       "All threads ran on one CPU nearly all the time"));
}

TEST(a_visitor_that_takes_no_time_is_no_contention)
{
	STORY;
	for (int tick = 0; tick < TICKS; tick++)
		for (int cpu = 0; cpu < 2; cpu++)
			ACT(tick, cpu, cpu && tick % 250 ? IDLE : 8 * cpu, .reads = cpu);
	assert_int_equal(verdict_of(&story), VERDICT_NONE);
}

TEST(a_line_under_one_percent_of_the_time_is_no_finding)
{
	STORY;
	for (int tick = 0; tick < TICKS; tick++)
		for (int cpu = 0; cpu < 2; cpu++)
			ACT(tick, cpu, tick < 15 ? 8 * cpu : IDLE);
	assert_int_equal(verdict_of(&story), VERDICT_NONE);
}

/*
 * A busy reader. Only watchpoints see the writer: after @late_ns, and then every @gap_ns, but for
 * one pause.
 */
static enum verdict verdict_of_hits(uint64_t late_ns, uint64_t gap_ns, uint64_t pause_ns)
{
	STORY;
	for (int tick = 0; tick < TICKS; tick++)
		for (int cpu = 0; cpu < 2; cpu++) {
			ACT(tick, cpu, cpu ? IDLE : 0, .reads = true);
			for (uint64_t hit = 0; hit < 4 && tick % 100 == 0; hit++)
				ACT(tick, cpu, 8 * cpu, .reads = !cpu, .role = ROLE_WATCHPOINT,
				    .delay_ns = cpu ? late_ns + hit * gap_ns + hit / 2 * pause_ns :
						      hit * HIT_NS);
		}
	enum verdict verdict = verdict_of(&story);

	if (verdict) {
		assert_int_equal(story.contention.summaries->evidence, EVIDENCE_WATCHPOINT);
		assert_int_equal(story.contention.summaries->samples, TICKS);
	}
	return verdict;
}

TEST(watchpoints_convict_only_a_frequent_and_simultaneous_writer)
{
	assert_int_equal(verdict_of_hits(HIT_NS, HIT_NS, 0), VERDICT_FALSE_SHARING);
	/* The recorder had its CPU, and then interrupted it to arm further slots. */
	assert_int_equal(verdict_of_hits(3 * HIT_NS + 90000, 3 * HIT_NS, 0), VERDICT_FALSE_SHARING);
	assert_int_equal(verdict_of_hits(HIT_NS, HIT_NS, 90000), VERDICT_FALSE_SHARING);
	assert_int_equal(verdict_of_hits(HIT_NS, HIT_NS, 400000), VERDICT_NONE);
	assert_int_equal(verdict_of_hits(HIT_NS, 60000, 0), VERDICT_NONE);
	assert_int_equal(verdict_of_hits(HIT_NS, 200000, 0), VERDICT_NONE);
	assert_int_equal(verdict_of_hits(500000, HIT_NS, 0), VERDICT_NONE);
}

TEST(bursts_that_span_a_hand_over_prove_nothing_against_the_timer)
{
	STORY;
	for (int tick = 0; tick < TICKS; tick++)
		for (int cpu = 0; cpu < 2; cpu++) {
			ACT(tick, cpu, tick / 8 % 2 == cpu ? 8 * cpu : IDLE);
			for (uint64_t hit = 0; hit < 4 && tick % 96 == 0; hit++)
				ACT(tick, cpu, 8 * cpu, .role = ROLE_WATCHPOINT,
				    .delay_ns = hit * HIT_NS);
		}
	assert_int_equal(verdict_of(&story), VERDICT_NONE);
}

static enum verdict verdict_of_presumed(int traced_every)
{
	STORY;
	for (int tick = 1; tick <= TICKS; tick++)
		for (int cpu = 0; cpu < 2; cpu++)
			ACT(tick, cpu, 8 * cpu, .presumed = tick % traced_every);
	enum verdict verdict = verdict_of(&story);

	if (verdict)
		assert_int_equal(story.contention.summaries->samples, 2 * TICKS);
	return verdict;
}

TEST(a_presumed_address_is_time_but_no_evidence)
{
	assert_int_equal(verdict_of_presumed(TICKS + 1), VERDICT_NONE);
	assert_int_equal(verdict_of_presumed(150), VERDICT_FALSE_SHARING);
}

TEST(a_report_with_few_addresses_does_not_claim_that_no_line_is_shared)
{
	STORY;
	for (int tick = 0; tick < TICKS; tick++)
		for (int cpu = 0; cpu < 2; cpu++)
			ACT(tick, cpu, 8 * cpu, .presumed = true);
	assert_int_equal(verdict_of(&story), VERDICT_NONE);
	assert_contains(story.source.findings.why_inconclusive, "Few samples gave an address");
}

TEST(a_short_run_says_how_long_to_run)
{
	STORY;
	for (int tick = 0; tick < 100; tick++)
		ACT(tick, 0, 0);
	assert_int_equal(verdict_of(&story), VERDICT_NONE);
	assert_contains(story.source.findings.why_inconclusive, "too short to judge");
	assert_contains(story.source.findings.why_inconclusive, "at least 0.3 s");
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(turns_of_two_milliseconds_are_no_contention),
		cmocka_unit_test(turns_of_about_one_period_are_no_contention),
		cmocka_unit_test(timers_that_never_fire_together_do_not_look_like_turns),
		cmocka_unit_test(turns_on_a_busy_machine_are_no_contention),
		cmocka_unit_test(one_close_pair_among_hand_overs_proves_nothing_in_a_short_run),
		cmocka_unit_test(
			padded_slots_that_change_hands_between_two_ticks_are_no_true_sharing),
		cmocka_unit_test(a_few_pairs_that_miss_each_other_prove_no_false_sharing),
		cmocka_unit_test(
			tasks_that_often_swap_cpus_do_not_share_a_word_that_is_seldom_seen_written),
		cmocka_unit_test(a_short_fight_among_long_turns_is_found),
		cmocka_unit_test(threads_that_inherit_a_slot_do_not_share_it),
		cmocka_unit_test(a_lock_and_its_data_are_true_sharing_however_unequal_the_threads),
		cmocka_unit_test(a_common_total_moves_the_line_anyway_unless_it_is_seldom_touched),
		cmocka_unit_test(a_ring_is_falsely_shared_unless_its_sides_wait_for_each_other),
		cmocka_unit_test(a_private_counter_beside_the_total_of_two_others_is_mixed),
		cmocka_unit_test(a_thread_that_sums_the_counters_leaves_them_falsely_shared),
		cmocka_unit_test(
			slots_that_change_threads_are_shared_only_if_two_cpus_have_one_at_once),
		cmocka_unit_test(slots_that_change_threads_on_a_busy_machine_are_falsely_shared),
		cmocka_unit_test(threads_that_are_sampled_once_each_count_too),
		cmocka_unit_test(one_thread_that_changes_cpus_contends_with_nobody),
		cmocka_unit_test(a_constant_beside_the_word_that_all_update_is_true_sharing),
		cmocka_unit_test(sixty_four_bytes_that_all_update_are_true_sharing),
		cmocka_unit_test(an_array_of_many_lines_is_one_finding),
		cmocka_unit_test(halves_of_an_array_that_change_hands_are_no_contention),
		cmocka_unit_test(an_access_that_straddles_two_lines_contends_on_the_second),
		cmocka_unit_test(an_access_that_straddles_two_contended_lines_counts_once),
		cmocka_unit_test(the_key_does_not_depend_on_which_writer_is_busiest),
		cmocka_unit_test(
			a_partner_in_bursts_contends_for_less_than_one_that_is_seldom_sampled),
		cmocka_unit_test(samples_in_windows_weigh_as_much_as_the_time_they_stand_for),
		cmocka_unit_test(a_finding_says_when_it_happened),
		cmocka_unit_test(a_clean_run_is_conclusive_only_if_its_threads_ran_at_once),
		cmocka_unit_test(a_launcher_on_another_cpu_does_not_hide_that_the_program_had_one),
		cmocka_unit_test(a_visitor_that_takes_no_time_is_no_contention),
		cmocka_unit_test(a_line_under_one_percent_of_the_time_is_no_finding),
		cmocka_unit_test(watchpoints_convict_only_a_frequent_and_simultaneous_writer),
		cmocka_unit_test(bursts_that_span_a_hand_over_prove_nothing_against_the_timer),
		cmocka_unit_test(a_presumed_address_is_time_but_no_evidence),
		cmocka_unit_test(a_report_with_few_addresses_does_not_claim_that_no_line_is_shared),
		cmocka_unit_test(a_short_run_says_how_long_to_run),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
