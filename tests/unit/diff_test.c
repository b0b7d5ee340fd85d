// SPDX-License-Identifier: GPL-2.0-only
#include "util/analysis/diff/diff.h"

#include "cmd/options/gate_options.h"
#include "tests/support/unit.h"
#include "util/analysis/findings/exemptions.h"
#include "util/analysis/findings/stable_names.h"
#include "util/analysis/naming/naming.h"
#include "util/base/scoped.h"

/* A line with one access, which is all that matching needs. */
struct told_line {
	uint64_t samples; /* 0 ends a list */
	const char *data, *symbol;
	struct line_object object;
	bool stripped, has_snoops;
	enum verdict verdict; /* false sharing by default */
};

static void tell_detail(void *context, size_t line, struct arena *arena, struct line_detail *out)
{
	const struct told_line *told = (const struct told_line *)context + line;
	struct line_access access = { .data = told->data,
				      .symbol = told->stripped ? NULL :
						told->symbol   ? told->symbol :
								 "work",
				      .srcline = "server.c:88",
				      .stores = told->samples };
	struct access_place place = { &told->object };

	*out = (struct line_detail){ .accesses = arena_copy(arena, &access, 1, sizeof(access)),
				     .access_count = 1,
				     .data.places = arena_copy(arena, &place, 1, sizeof(place)) };
}

/* Lines of one stable name are one finding. */
static void add_to_finding(struct findings *findings, struct finding *list, size_t line,
			   struct arena *arena)
{
	struct line_summary *summary = (struct line_summary *)&findings->lines[line];
	struct finding *finding = list;
	struct line_detail detail;

	tell_detail(findings->context, line, arena, &detail);
	const char *key = arena_printf(arena, "%s:%s", verdict_name(summary->verdict),
				       stable_data_name(&detail, 0, 64, arena));

	while (finding->key && strcmp(finding->key, key) != 0)
		finding++;
	summary->finding = finding - list + 1;
	if (finding->line_count++) {
		struct line_summary *total = (struct line_summary *)finding->total;

		total->contended += summary->contended;
		total->contended_share += summary->contended_share;
		return;
	}
	*finding = (struct finding){ key, arena_copy(arena, summary, 1, sizeof(*summary)),
				     arena_copy(arena, &line, 1, sizeof(line)), 1 };
	findings->finding_count++;
}

static struct findings findings_of(uint64_t samples, const struct told_line *told,
				   struct arena *arena)
{
	static const struct findings_queries queries = { .detail = tell_detail };
	struct line_summary *lines = ARENA_NEW(arena, struct line_summary, 8);
	struct finding *list = ARENA_NEW(arena, struct finding, 8);
	struct findings findings = { "perf.data", .lines = lines, .list = list, .queries = &queries,
				     .context = (void *)told };

	findings.summary.classes[CLASS_STORE_UNKNOWN] = samples;
	for (; told->samples; told++) {
		lines[findings.line_count] = (struct line_summary){
			.verdict = told->verdict ? told->verdict : VERDICT_FALSE_SHARING,
			.evidence = told->has_snoops ? EVIDENCE_HARDWARE : EVIDENCE_INFERRED,
			.share = 0.4,
			.contended = told->samples,
			.support = told->samples,
			.contended_share = (double)told->samples / samples,
		};
		add_to_finding(&findings, list, findings.line_count++, arena);
	}
	return findings;
}

#define RUN(samples, ...) (samples), ((const struct told_line[]){ __VA_ARGS__, { 0 } })
#define GLOBAL(samples, variable, member)                           \
	{                                                           \
		samples, variable member, .object.name = (variable) \
	}
#define HEAP(samples, function, site)                \
	{                                            \
		samples, "[0].n", .object = {        \
			.type = "struct s",          \
			.alloc_site = (site),        \
			.alloc_function = (function) \
		}                                    \
	}
#define NOTHING   \
	{         \
		0 \
	}

static void expect(const char *changes, uint64_t old_samples, const struct told_line *old,
		   uint64_t new_samples, const struct told_line *new)
{
	SCOPED(arena) arena = { 0 };
	SCOPED(notes) notes = { 0 };
	SCOPED(buffer) text = { 0 };
	struct findings before = findings_of(old_samples, old, &arena);
	struct findings after = findings_of(new_samples, new, &arena);
	struct diff diff = diff_findings(&before, &after, &notes, &arena);

	for (size_t i = 0; i < diff.entry_count; i++)
		buffer_printf(&text, "%s%s%s", i ? " " : "", change_name(diff.entries[i].change),
			      diff.entries[i].unproven ? "?" : "");
	buffer_add_text(&text, diff.inconclusive ? " inconclusive" : "");
	assert_string_equal(buffer_text(&text), changes);
}

TEST(each_kind_of_change)
{
	expect("new worse fixed better same",
	       RUN(10000, GLOBAL(900, "a", ""), GLOBAL(900, "b", ""), GLOBAL(900, "c", ""),
		   GLOBAL(900, "d", "")),
	       RUN(10000, GLOBAL(1800, "a", ""), GLOBAL(300, "b", ""), GLOBAL(950, "c", ""),
		   GLOBAL(900, "e", "")));
}

TEST(indices_line_numbers_and_the_number_of_lines_do_not_matter)
{
	expect("same", RUN(1000, GLOBAL(600, "stats", "[0].hits")),
	       RUN(1000, GLOBAL(300, "stats", "[1].hits"), GLOBAL(300, "stats", "[12].hits")));
	expect("same", RUN(1000, HEAP(600, "make", "a.c:20")),
	       RUN(1000, HEAP(600, "make", "a.c:31")));
	expect("same", RUN(1000, { 600, .symbol = "work" }),
	       RUN(1000, { 600, .symbol = "work.constprop.0" }));
}

TEST(other_data_in_the_same_code_is_another_finding)
{
	expect("new fixed", RUN(1000, GLOBAL(600, "s", ".a")), RUN(1000, GLOBAL(600, "s", ".b")));
	expect("new fixed", RUN(1000, HEAP(600, "make", "a.c:20")),
	       RUN(1000, HEAP(600, "grow", "a.c:20")));
}

TEST(losing_the_names_is_no_fix)
{
	expect("same", RUN(1000, { 600, .stripped = true }), RUN(1000, GLOBAL(600, "a", "")));
	expect("same", RUN(1000, HEAP(600, "make", "a.c:20")), RUN(1000, { 600 }));
	expect("same", RUN(1000, GLOBAL(600, "a", "")),
	       RUN(1000, { 600, "a", .object.name = "a", .verdict = VERDICT_UNCLEAR }));
}

TEST(noise_is_no_change)
{
	expect("same", RUN(100, GLOBAL(20, "a", "")), RUN(100, GLOBAL(35, "a", "")));
	expect("same", RUN(1000000, GLOBAL(500000, "a", "")),
	       RUN(1000000, GLOBAL(560000, "a", "")));
	expect("same? same?", RUN(10000, GLOBAL(110, "a", "")), RUN(10000, GLOBAL(110, "b", "")));
}

TEST(a_fix_does_not_make_the_rest_worse)
{
	expect("fixed same", RUN(10000, GLOBAL(6000, "a", ""), GLOBAL(2000, "b", "")),
	       RUN(4000, GLOBAL(2000, "b", "")));
}

TEST(a_short_recording_is_no_fix)
{
	expect("same? inconclusive", RUN(5000, GLOBAL(3000, "a", "")), RUN(0, NOTHING));
	expect("same? inconclusive", RUN(5000, GLOBAL(3000, "a", "")), RUN(20, NOTHING));
	expect("fixed", RUN(5000, GLOBAL(3000, "a", "")), RUN(500, NOTHING));
}

static bool covers(const char *pattern)
{
	SCOPED(arena) arena = { 0 };
	const struct told_line told[] = {
		{ 50, "stats[1].hits", "add(int)", { .name = "stats", .type = "struct slot" } },
		{ 0 }
	};
	struct findings findings = findings_of(100, told, &arena);
	struct exemptions exemptions = { { &(struct exemption){ pattern }, 1 } };

	return exemptions_cover(&exemptions, &findings, 0);
}

TEST(patterns_match_whole_names)
{
	const char *const hits[] = { "stats",	    "stats[1].hits", "stats[*].hits",
				     "slot",	    "add",	     "server.c",
				     "server.c:88", "*.hits",	     "false-sharing:stats.hits" };
	const char *const misses[] = { "stat", "stats[0].hits", "server.c:8", "hits", "%s" };

	for (size_t i = 0; i < COUNT_OF(hits); i++)
		assert_true(covers(hits[i]));
	for (size_t i = 0; i < COUNT_OF(misses); i++)
		assert_false(covers(misses[i]));
}

TEST(the_gate_adds_up_the_contended_shares_of_the_findings)
{
	SCOPED(arena) arena = { 0 };
	const struct told_line told[] = { GLOBAL(30, "a", ""), GLOBAL(30, "b", ""), { 0 } };
	struct findings findings = findings_of(1000, told, &arena);

	for (int percent = 5; percent <= 7; percent += 2) {
		SCOPED(notes) notes = { 0 };
		SCOPED(gate_options) gate = { { .false_sharing = true, .share = percent / 100.0 } };
		struct invocation call = { .notes = &notes };

		gate_options_judge(&gate, &findings, &call);
		assert_int_equal(call.status, percent == 5 ? STATUS_GATE : STATUS_DONE);
	}
}

/* A finding with snoops is missing from a recording that could not have inferred it. */
static enum change change_when_blind(enum sample_source later_source, uint64_t later_snoops)
{
	SCOPED(arena) arena = { 0 };
	SCOPED(notes) notes = { 0 };
	const struct told_line old[] = { { 3000, .has_snoops = true }, { 0 } }, new[] = { { 0 } };
	struct findings before = findings_of(5000, old, &arena);
	struct findings after = findings_of(5000, new, &arena);

	before.source = SOURCE_PEBS;
	after.source = later_source;
	after.doubts = DOUBT_CANNOT_INFER;
	after.summary.snooped = later_snoops;
	struct diff diff = diff_findings(&before, &after, &notes, &arena);

	assert_int_equal(diff.inconclusive != NULL, diff.entries->unproven);
	return diff.entries->change;
}

TEST(snoops_are_fixed_only_in_a_recording_that_could_show_them)
{
	assert_int_equal(change_when_blind(SOURCE_PEBS, 0), CHANGE_FIXED);
	assert_int_equal(change_when_blind(SOURCE_SPE, 1), CHANGE_FIXED);
	assert_int_equal(change_when_blind(SOURCE_SOFT, 0), CHANGE_SAME);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(each_kind_of_change),
		cmocka_unit_test(indices_line_numbers_and_the_number_of_lines_do_not_matter),
		cmocka_unit_test(other_data_in_the_same_code_is_another_finding),
		cmocka_unit_test(losing_the_names_is_no_fix),
		cmocka_unit_test(noise_is_no_change),
		cmocka_unit_test(a_fix_does_not_make_the_rest_worse),
		cmocka_unit_test(a_short_recording_is_no_fix),
		cmocka_unit_test(patterns_match_whole_names),
		cmocka_unit_test(the_gate_adds_up_the_contended_shares_of_the_findings),
		cmocka_unit_test(snoops_are_fixed_only_in_a_recording_that_could_show_them),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
