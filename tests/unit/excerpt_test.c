// SPDX-License-Identifier: GPL-2.0-only
#include "tests/support/unit.h"

#include "arch/arch.h"
#include "tests/support/scanned.h"
#include "tests/support/scenario_binary.h"
#include "util/analysis/findings/excerpt.h"

struct story {
	struct scenario scenario;
	struct scenario_binary binary;
	struct scanned scanned;
	struct symbols *symbols;
	struct arena arena;
};

static void story_init(struct story *story)
{
	struct symbol_options options = { .instruction_sets = arch_instruction_sets };

	scenario_process(&story->scenario, .name = "app");
	scenario_map_binary(&story->scenario, "/proc/self/exe", &story->binary);
	scenario_store(&story->scenario, .addr = SCENARIO_HEAP);
	scanned_read(&story->scanned, &story->scenario);
	story->symbols =
		symbols_new(&story->scanned.recording.machine, &options, &story->scanned.notes);
}

static void story_fini(struct story *story)
{
	arena_fini(&story->arena);
	symbols_free(story->symbols);
	scanned_fini(&story->scanned);
	scenario_binary_fini(&story->binary);
	scenario_fini(&story->scenario);
}

static struct access_site site_at(const struct story *story, uint64_t ip)
{
	return (struct access_site){ .code = timeline_mapping(
					     story->scanned.recording.machine.timeline,
					     story->scanned.samples.items->owner, ip, TIME_UNKNOWN),
				     .ip = ip };
}

/* The instruction after the first @skipped of the function @name. */
static struct access_site site_in(const struct story *story, const char *name, int skipped)
{
	struct access_site site = { 0 };
	struct instruction instruction;
	struct symbol symbol;

	ARRAY_FOR_EACH(start, &story->binary.functions)
		if (symbols_find(story->symbols, site_at(story, *start).code, *start, &symbol) &&
		    !strcmp(symbol.name, name))
			site = site_at(story, *start);
	while (skipped-- && symbols_instruction(story->symbols, site.code, site.ip, &instruction))
		site.ip += instruction.length;
	return site;
}

TEST(instructions_around_an_access_carry_the_samples_of_the_line)
{
	SCOPED(story) story = { 0 };

	story_init(&story);
	struct access_site sites[] = { site_in(&story, "excerpt_source", 14),
				       site_in(&story, "excerpt_source", 12),
				       site_in(&story, "excerpt_source", 14) };
	struct line_access accesses[] = { { .loads = 5 }, { .stores = 2 }, { .stores = 1 } };
	struct line_detail detail = { .accesses = accesses, .access_count = 3 };

	struct excerpt excerpt = excerpt_assembly(
		story.symbols, &(struct line_use){ .sites = sites }, &detail, 0, &story.arena);

	if (!excerpt.row_count) {
		assert_contains(excerpt.title, "only for x86-64");
		return;
	}
	assert_string_equal(excerpt.title, "excerpt_source");
	assert_int_equal(excerpt.row_count, 21);
	assert_int_equal(excerpt.rows[10].position, sites->ip);
	for (size_t i = 0; i < excerpt.row_count; i++) {
		assert_int_equal(excerpt.rows[i].is_access, i == 10);
		assert_int_equal(excerpt.rows[i].samples, i == 10 ? 6 : i == 8 ? 2 : 0);
		assert_true(strlen(excerpt.rows[i].text) >= 2);
	}
}

TEST(code_without_a_binary_says_so)
{
	SCOPED(story) story = { 0 };

	story_init(&story);
	struct access_site site = site_at(&story, SCENARIO_CODE);
	struct line_use use = { .sites = &site };
	struct line_detail detail = { .accesses = &(struct line_access){ 0 }, .access_count = 1 };

	assert_contains(excerpt_assembly(story.symbols, &use, &detail, 0, &story.arena).title,
			"not available");
	assert_contains(excerpt_source(story.symbols, &use, &detail, 0, &story.arena).title,
			"no source lines");
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(instructions_around_an_access_carry_the_samples_of_the_line),
		cmocka_unit_test(code_without_a_binary_says_so),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
