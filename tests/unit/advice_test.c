// SPDX-License-Identifier: GPL-2.0-only
#include "util/analysis/advice/advice.h"

#include "tests/support/unit.h"
#include "util/analysis/naming/naming.h"
#include "util/base/scoped.h"

static const struct data_type number = { TYPE_SCALAR, "long", .size = 8 };
static const struct data_member members[] = {
	{ "head", &number, 0, 8, .alignment = 8 },
	{ "tail", &number, 8, 8, .alignment = 8 },
	{ "done", &number, 16, 8, .alignment = 8 },
};
static const struct data_type queue = { TYPE_STRUCT, "Queue", .size = 24, .members = members,
					.member_count = 3 };

/* Eight bytes that some of the threads 1 to 3 write. */
struct use {
	uint32_t offset;
	const char *tids, *data;
	const struct line_object *object;
	struct path_step step;
};

static struct line_access access_of(const struct use *use, struct arena *arena)
{
	size_t count = strlen(use->tids);
	struct thread_use *threads = ARENA_NEW(arena, struct thread_use, count);

	for (size_t i = 0; i < count; i++)
		threads[i] = (struct thread_use){ .tid = use->tids[i] - '0', .writes = true };
	return (struct line_access){ use->offset,
				     8,
				     .data = use->data,
				     .stores = 100,
				     .truly_shared = count > 1,
				     .threads = threads,
				     .thread_count = count };
}

static void expect_advice(const char *expected, enum verdict verdict, struct line_data data,
			  const struct use *uses)
{
	SCOPED(arena) arena = { 0 };
	struct line_access accesses[4];
	struct access_place places[4];
	struct line_detail detail = { .accesses = accesses, .data = data };

	detail.data.places = places;
	for (const struct use *use = uses; use->tids; use++) {
		places[detail.access_count] =
			(struct access_place){ use->object, use->step.parent, &use->step,
					       use->step.parent != NULL };
		accesses[detail.access_count++] = access_of(use, &arena);
	}
	assert_string_equal(
		advice_for(&(struct finding){ .verdict = verdict }, &detail, 64, &arena), expected);
}

#define USES(...) ((const struct use[]){ __VA_ARGS__, { 0 } })

static void expect_for_array(const char *expected, struct line_object object,
			     const struct data_type *element, int64_t start)
{
	const struct data_type array = { TYPE_ARRAY, .element = element, .count = 2 };

	object.size = 2 * element->size;
	expect_advice(expected, VERDICT_FALSE_SHARING, (struct line_data){ 0 },
		      USES({ 0, "1", NULL, &object, { &array, NULL, start, .index = 0 } },
			   { 32, "2", NULL, &object, { &array, NULL, start, .index = 1 } }));
}

TEST(elements_in_each_language)
{
	expect_for_array(
		"give each element its own line: put alignas(64) on head, the first member "
		"of Queue (24 -> 64 bytes each), and allocate the block with "
		"aligned_alloc(64, 128) at a.c:7.",
		(struct line_object){ OBJECT_HEAP, .allocator = "malloc", .alloc_site = "a.c:7" },
		&queue, 0);
	expect_for_array("give each element its own line: declare Queue with alignas(64) "
			 "(24 -> 64 bytes each).",
			 (struct line_object){ OBJECT_GLOBAL, .language = LANGUAGE_CXX }, &queue,
			 0);
	expect_for_array("give each element its own line: put #[repr(align(64))] on Queue "
			 "(24 -> 64 bytes each).",
			 (struct line_object){ OBJECT_HEAP, .language = LANGUAGE_RUST,
					       .allocator = "malloc" },
			 &queue, 0);
	expect_for_array("give each element its own line: replace long with struct padded { "
			 "alignas(64) long value; } (8 -> 64 bytes each).",
			 (struct line_object){ OBJECT_GLOBAL }, &number, 0);
}

TEST(elements_of_a_whole_line_need_only_an_aligned_start)
{
	expect_for_array("the elements are 64 bytes already, but the first starts 48 bytes into a "
			 "line: allocate them with aligned_alloc(64, 128).",
			 (struct line_object){ OBJECT_HEAP, .allocator = "malloc" },
			 &(struct data_type){ TYPE_STRUCT, "args", .size = 64 }, -16);
}

static void expect_for_members(const char *expected, enum verdict verdict, const char *head,
			       const char *tail, const char *done)
{
	const struct line_object jobs = { OBJECT_GLOBAL, "jobs" };

	expect_advice(expected, verdict, (struct line_data){ 0 },
		      USES({ 0, head, "jobs.head", &jobs, { &queue, .member = &members[0] } },
			   { 8, tail, "jobs.tail", &jobs, { &queue, .member = &members[1] } },
			   { 16, done, "jobs.done", &jobs, { &queue, .member = &members[2] } }));
}

TEST(only_the_members_that_must_move)
{
	expect_for_members("move the members of Queue apart: put alignas(64) on tail and done "
			   "(24 -> 192 bytes).",
			   VERDICT_FALSE_SHARING, "1", "2", "3");
	expect_for_members("move the members of Queue apart: put alignas(64) on tail "
			   "(24 -> 128 bytes).",
			   VERDICT_FALSE_SHARING, "1", "2", "2");
}

TEST(what_is_truly_shared_stays_together)
{
	expect_for_members(
		"move the members of Queue apart: put alignas(64) on done "
		"(24 -> 128 bytes). That leaves jobs.head, which no change of layout can "
		"help. Let each thread work on a copy of its own and combine the copies at "
		"the end, or update it in batches.",
		VERDICT_MIXED, "12", "12", "3");
}

TEST(true_sharing_gets_no_padding)
{
	expect_advice(
		"the threads all use table.lock, which no change of layout can help. It looks "
		"like a lock: take it less often, by doing more each time, or split it so that "
		"threads mostly take different ones.",
		VERDICT_TRUE_SHARING, (struct line_data){ 0 }, USES({ 0, "12", "table.lock" }));
	expect_advice(
		"the threads all use blocks, which no change of layout can help. Let each "
		"thread work on a copy of its own and combine the copies at the end, or update "
		"it in batches.",
		VERDICT_TRUE_SHARING, (struct line_data){ 0 }, USES({ 0, "12", "blocks" }));
}

TEST(successive_owners_of_an_address_are_no_neighbours)
{
	const struct line_object first = { OBJECT_HEAP, .size = 24, .language = LANGUAGE_RUST };
	const struct line_object second = first;

	expect_advice("move the members of Queue apart: wrap tail in a #[repr(align(64))] struct "
		      "(24 -> 128 bytes).",
		      VERDICT_FALSE_SHARING, (struct line_data){ 0 },
		      USES({ 0, "1", NULL, &first, { &queue, .member = &members[0] } },
			   { 0, "3", NULL, &second },
			   { 8, "2", NULL, &first, { &queue, .member = &members[1] } }));
}

TEST(objects_of_one_type_that_only_pointers_tell_of)
{
	const struct line_object first = { OBJECT_UNKNOWN, .language = LANGUAGE_CXX },
				 second = first;

	expect_advice("give each object its own line: declare Queue with alignas(64) (24 -> 64 "
		      "bytes each). If they are allocated, --heap shows where, and whether that "
		      "call needs a change too.",
		      VERDICT_FALSE_SHARING, (struct line_data){ 0 },
		      USES({ 0, "1", NULL, &first, { &queue, NULL } },
			   { 24, "2", NULL, &second, { &queue, NULL } }));
}

TEST(variables_and_nameless_bytes)
{
	struct line_object variables[] = { { OBJECT_GLOBAL, "a", .size = 8 },
					   { OBJECT_GLOBAL, "idle", .offset = 8, .size = 8 },
					   { OBJECT_GLOBAL, "b", .offset = 16, .size = 8 } };

	expect_advice("give each variable its own line: put alignas(64) on a and b "
		      "(16 -> 128 bytes in all).",
		      VERDICT_FALSE_SHARING, (struct line_data){ variables, 3 },
		      USES({ 0, "1", "a", &variables[0] }, { 16, "2", "b", &variables[2] }));
	expect_advice("keep bytes 0-7 and bytes 16-23 on separate lines: put alignas(64) on what "
		      "each thread uses.",
		      VERDICT_FALSE_SHARING, (struct line_data){ 0 },
		      USES({ 0, "1" }, { 16, "2" }));
}

static bool is_called_a_lock(const char *name)
{
	SCOPED(arena) arena = { 0 };
	struct line_access access = access_of(&(struct use){ 0, "12", name }, &arena);
	struct line_detail detail = { .accesses = &access, .access_count = 1 };
	struct finding finding = { .verdict = VERDICT_TRUE_SHARING };

	return strstr(advice_for(&finding, &detail, 64, &arena), "looks like a lock");
}

TEST(a_lock_is_known_by_the_start_of_a_word_in_any_case)
{
	const char *const locks[] = { "lock",	 "big_lock", "BIG_LOCK",  "bigLock",
				      "GIOLock", "SPINLOCK", "s[1].mutex" };
	const char *const others[] = { "clock", "Block", "FREE_BLOCKS", "wallClock", "lock.hits" };

	for (size_t i = 0; i < COUNT_OF(locks); i++)
		assert_true(is_called_a_lock(locks[i]));
	for (size_t i = 0; i < COUNT_OF(others); i++)
		assert_false(is_called_a_lock(others[i]));
}

TEST(rows_from_malloc_need_an_aligned_block_too)
{
	const struct line_object block = { OBJECT_HEAP, .allocator = "malloc" };
	const struct data_type pair = { TYPE_ARRAY, "long[2]", .size = 16, .element = &number };
	const struct data_type line = { TYPE_ARRAY, "long[8]", .size = 64, .element = &number };

	expect_for_array("give each row its own line: make a struct of the row and put alignas(64) "
			 "on its member (16 -> 64 bytes each).",
			 (struct line_object){ OBJECT_GLOBAL }, &pair, 0);
	expect_for_array("give each row its own line: make a struct of the row and put alignas(64) "
			 "on its member (still 64 bytes each), and allocate the block with "
			 "aligned_alloc(64, 128).",
			 block, &line, -48);
}

TEST(neighbouring_blocks_get_one_change)
{
	const struct line_object slab = { OBJECT_SLAB, .size = 32, .alloc_site = "a.c:7" };
	const struct line_object heap = { OBJECT_HEAP, .size = 32, .allocator = "new",
					  .alloc_site = "a.c:7", .language = LANGUAGE_CXX };
	struct line_object next_slab = slab, next_heap = heap;

	next_slab.offset = next_heap.offset = 32;
	next_heap.alloc_site = "b.c:9";
	expect_advice("give each block its own line: take it from a cache with SLAB_HWCACHE_ALIGN "
		      "and objects of at least 64 bytes (32 -> 64 bytes).",
		      VERDICT_FALSE_SHARING, (struct line_data){ 0 },
		      USES({ 0, "1", NULL, &slab }, { 32, "2", NULL, &next_slab }));
	expect_advice("give the later block a line of its own: allocate it with "
		      "operator new(64, std::align_val_t(64)) at b.c:9 (32 -> 64 bytes).",
		      VERDICT_FALSE_SHARING, (struct line_data){ 0 },
		      USES({ 0, "1", NULL, &heap }, { 32, "2", NULL, &next_heap }));
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(elements_in_each_language),
		cmocka_unit_test(elements_of_a_whole_line_need_only_an_aligned_start),
		cmocka_unit_test(only_the_members_that_must_move),
		cmocka_unit_test(what_is_truly_shared_stays_together),
		cmocka_unit_test(true_sharing_gets_no_padding),
		cmocka_unit_test(successive_owners_of_an_address_are_no_neighbours),
		cmocka_unit_test(objects_of_one_type_that_only_pointers_tell_of),
		cmocka_unit_test(variables_and_nameless_bytes),
		cmocka_unit_test(a_lock_is_known_by_the_start_of_a_word_in_any_case),
		cmocka_unit_test(rows_from_malloc_need_an_aligned_block_too),
		cmocka_unit_test(neighbouring_blocks_get_one_change),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
