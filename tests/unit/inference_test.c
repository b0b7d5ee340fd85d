// SPDX-License-Identifier: GPL-2.0-only
/* Verdicts from the software sampler's evidence, on stories whose timing is known. */
#include "tests/support/scanned.h"
#include "tests/support/unit.h"
#include "util/analysis/contention/trust.h"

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
};

static void story_fini(struct story *story)
{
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
	int generation; /* of the CPU's thread */
	bool reads, presumed;
	uint64_t delay_ns;
	enum sample_role role;
};

static void add_act(struct story *story, struct act act)
{
	struct scenario_access access = {
		.time_ns = (act.tick + 1ULL) * PERIOD_NS + act.cpu * 3000ULL + act.delay_ns,
		.tid = SCENARIO_PID + 1 + act.cpu + 2 * act.generation,
		.cpu = act.cpu,
		.addr = act.offset == IDLE ? SCENARIO_HEAP + 256ULL * act.cpu : LINE + act.offset,
		.size = 8,
		.role = act.role,
		.presumed = act.presumed,
	};

	(act.reads ? scenario_add_load : scenario_add_store)(&story->scenario, access);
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
	trust_add_notes(&story->contention);
	assert_in_range(story->contention.line_count, 0, 1);
	return story->contention.line_count ? story->contention.findings->verdict : VERDICT_NONE;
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

TEST(a_short_fight_among_long_turns_is_found)
{
	STORY;
	for (int tick = 0; tick < TICKS; tick++)
		for (int cpu = 0; cpu < 2; cpu++)
			ACT(tick, cpu, tick < 100 || tick / 200 % 2 == cpu ? 8 * cpu : IDLE);
	assert_int_equal(verdict_of(&story), VERDICT_FALSE_SHARING);
	assert_false(scanned_warns(&story.scanned, "too short"));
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

TEST(a_common_counter_beside_private_ones_is_mixed)
{
	STORY;
	for (int tick = 0; tick < TICKS; tick++)
		for (int cpu = 0; cpu < 2; cpu++)
			ACT(tick, cpu, tick % 2 ? 0 : 8 + 8 * cpu);
	assert_int_equal(verdict_of(&story), VERDICT_MIXED);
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

/* A busy reader. Only watchpoints see the writer: after @late_ns, and then every @gap_ns. */
static enum verdict verdict_of_hits(uint64_t late_ns, uint64_t gap_ns)
{
	STORY;
	for (int tick = 0; tick < TICKS; tick++)
		for (int cpu = 0; cpu < 2; cpu++) {
			ACT(tick, cpu, cpu ? IDLE : 0, .reads = true);
			for (uint64_t hit = 0; hit < 4 && tick % 100 == 0; hit++)
				ACT(tick, cpu, 8 * cpu, .reads = !cpu, .role = ROLE_WATCHPOINT,
				    .delay_ns = cpu ? late_ns + hit * gap_ns : hit * HIT_NS);
		}
	enum verdict verdict = verdict_of(&story);

	if (verdict) {
		assert_int_equal(story.contention.findings->evidence, EVIDENCE_WATCHPOINT);
		assert_int_equal(story.contention.findings->samples, TICKS);
	}
	return verdict;
}

TEST(watchpoints_convict_only_a_frequent_and_simultaneous_writer)
{
	assert_int_equal(verdict_of_hits(HIT_NS, HIT_NS), VERDICT_FALSE_SHARING);
	/* The recorder had its CPU, and then interrupted it to arm further slots. */
	assert_int_equal(verdict_of_hits(3 * HIT_NS + 90000, 3 * HIT_NS), VERDICT_FALSE_SHARING);
	assert_int_equal(verdict_of_hits(HIT_NS, 60000), VERDICT_NONE);
	assert_int_equal(verdict_of_hits(HIT_NS, 200000), VERDICT_NONE);
	assert_int_equal(verdict_of_hits(500000, HIT_NS), VERDICT_NONE);
}

static enum verdict verdict_of_presumed(int traced_every)
{
	STORY;
	for (int tick = 1; tick <= TICKS; tick++)
		for (int cpu = 0; cpu < 2; cpu++)
			ACT(tick, cpu, 8 * cpu, .presumed = tick % traced_every);
	enum verdict verdict = verdict_of(&story);

	if (verdict)
		assert_int_equal(story.contention.findings->samples, 2 * TICKS);
	return verdict;
}

TEST(a_presumed_address_is_time_but_no_evidence)
{
	assert_int_equal(verdict_of_presumed(TICKS + 1), VERDICT_NONE);
	assert_int_equal(verdict_of_presumed(150), VERDICT_FALSE_SHARING);
}

TEST(a_report_with_few_addresses_does_not_claim_that_no_line_is_shared)
{
	SCOPED(arena) arena = { 0 };

	STORY;
	for (int tick = 0; tick < TICKS; tick++)
		for (int cpu = 0; cpu < 2; cpu++)
			ACT(tick, cpu, 8 * cpu, .presumed = true);
	assert_int_equal(verdict_of(&story), VERDICT_NONE);
	assert_contains(trust_why_empty(&story.contention, &arena), "Few samples gave an address");
}

TEST(a_short_run_says_how_long_to_run)
{
	STORY;
	for (int tick = 0; tick < 100; tick++)
		ACT(tick, 0, 0);
	assert_int_equal(verdict_of(&story), VERDICT_NONE);
	assert_true(scanned_warns(&story.scanned, "too short to judge"));
	assert_true(scanned_warns(&story.scanned, "at least 0.3 s"));
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(turns_of_two_milliseconds_are_no_contention),
		cmocka_unit_test(turns_of_about_one_period_are_no_contention),
		cmocka_unit_test(timers_that_never_fire_together_do_not_look_like_turns),
		cmocka_unit_test(a_short_fight_among_long_turns_is_found),
		cmocka_unit_test(threads_that_inherit_a_slot_do_not_share_it),
		cmocka_unit_test(a_lock_and_its_data_are_true_sharing_however_unequal_the_threads),
		cmocka_unit_test(a_common_counter_beside_private_ones_is_mixed),
		cmocka_unit_test(a_visitor_that_takes_no_time_is_no_contention),
		cmocka_unit_test(a_line_under_one_percent_of_the_time_is_no_finding),
		cmocka_unit_test(watchpoints_convict_only_a_frequent_and_simultaneous_writer),
		cmocka_unit_test(a_presumed_address_is_time_but_no_evidence),
		cmocka_unit_test(a_report_with_few_addresses_does_not_claim_that_no_line_is_shared),
		cmocka_unit_test(a_short_run_says_how_long_to_run),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
