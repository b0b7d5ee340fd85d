// SPDX-License-Identifier: GPL-2.0-only
#include "util/analysis/advice/advice.h"

#include "tests/support/scanned.h"
#include "tests/support/unit.h"
#include "util/analysis/advice/new_layout.h"
#include "util/analysis/naming/access_place.h"
#include "util/base/scoped.h"

enum {
	LINE = 0x10000,
	ROUNDS = 200,
	MAX_USES = 8,
};

#define STRUCT(title, bytes, ...)                                                               \
	{                                                                                       \
		TYPE_STRUCT, title,                                                             \
			.size = (bytes), .alignment = 8,                                        \
			.members = (const struct data_member[]){ __VA_ARGS__ },                 \
			.member_count = COUNT_OF(((const struct data_member[]){ __VA_ARGS__ })) \
	}
#define NUMBER(name, offset)                             \
	{                                                \
		name, &number, offset, 8, .alignment = 8 \
	}

static const struct data_type number = { TYPE_SCALAR, "long", .size = 8, .alignment = 8 };
static const struct data_type queue =
	STRUCT("Queue", 24, NUMBER("head", 0), NUMBER("tail", 8), NUMBER("done", 16));

/* Eight bytes that some of the CPUs 1 to 3 use. Those beyond the first line are in no finding. */
struct use {
	uint32_t offset;
	const char *cpus, *data;
	const struct line_object *object;
	const struct data_type *type; /* of @object */
	bool only_reads;
	unsigned once_in; /* so many rounds; 0 for every round */
	bool is_late; /* after the others, and with milliseconds between the turns */
};

#define USES(...) ((const struct use[]){ __VA_ARGS__, { 0 } })

struct story {
	enum verdict verdict;
	enum source_language language;
	const struct use *uses;
	unsigned swap_after; /* so many rounds, the work of CPUs 1 and 2 changes places */
};

/* One thread does everything, as a pool's may: only the CPUs tell who meets whom. */
static struct line_access access_of(const struct use *use, struct arena *arena)
{
	size_t count = strlen(use->cpus);
	struct thread_use *threads = ARENA_NEW(arena, struct thread_use, count);

	for (size_t i = 0; i < count; i++)
		threads[i] = (struct thread_use){ .tid = i, .writes = !use->only_reads };
	return (struct line_access){ use->offset,
				     8,
				     .data = use->data,
				     .stores = ROUNDS / MAX(use->once_in, 1),
				     .writes = !use->only_reads,
				     .truly_shared = count > 1,
				     .threads = threads,
				     .thread_count = count };
}

static void log_use(struct access_log *log, const struct story *story, const struct use *use)
{
	for (unsigned round = 0; round < ROUNDS; round += MAX(use->once_in, 1)) {
		bool swapped = story->swap_after && round / story->swap_after % 2;

		for (const char *digit = use->cpus; *digit; digit++) {
			int turn = *digit - '0', cpu = swapped && turn < 3 ? 3 - turn : turn;

			/* A swap falls between the two halves of a round. */
			if (story->swap_after && turn == 1 && round &&
			    round % story->swap_after == 0)
				continue;
			ARRAY_PUSH(&log->accesses.list,
				   (struct timed_access){
					   { 0, LINE + (int32_t)use->offset },
					   use->is_late ? 100 * (4 * (ROUNDS + round) + turn) :
							  4 * round + turn,
					   .cpu = cpu,
					   .size = 8,
					   .writes = !use->only_reads });
		}
	}
}

static const char *advise(struct story story, struct arena *arena)
{
	SCOPED(access_log) log = { 0 };
	struct line_access accesses[MAX_USES];
	struct access_place places[MAX_USES];
	struct line_detail detail = { .accesses = accesses,
				      .data = { .places = places, .language = story.language } };

	for (const struct use *use = story.uses; use->cpus; use++) {
		log_use(&log, &story, use);
		if (use->offset >= 64)
			continue;
		places[detail.access_count] = (struct access_place){ use->object, use->type };
		accesses[detail.access_count++] = access_of(use, arena);
	}
	timed_accesses_thin(&log.accesses, SIZE_MAX);
	return advice_for_finding(story.verdict ? story.verdict : VERDICT_FALSE_SHARING,
				  &(struct advised_line){ { 0, LINE }, &detail }, 1, 64, &log,
				  arena)
		.text;
}

#define expect_advice(expected, ...)                                                          \
	do {                                                                                  \
		SCOPED(arena) texts = { 0 };                                                  \
                                                                                              \
		assert_string_equal(advise((struct story){ __VA_ARGS__ }, &texts), expected); \
	} while (0)

#define NO_MALLOC \
	" Then malloc and calloc no longer suffice for the type: use aligned_alloc(64, size), and memset if it must be zero."
#define NO_MALLOC_CXX \
	" Then malloc no longer suffices for the type; new and the standard containers do, from C++17 on."

/* Two CPUs write where the first two elements meet. */
static void expect_for_array(const char *expected, struct line_object object,
			     const struct data_type *element, int64_t start)
{
	SCOPED(arena) arena = { 0 };
	const struct data_type *array = type_array(element, 2, &arena);
	uint32_t second = start + element->size;

	object.offset = start;
	object.size = array->size;
	expect_advice(expected, .uses = USES({ second - 8, "1", NULL, &object, array },
					     { second, "2", NULL, &object, array }));
}

TEST(elements_in_each_language)
{
	expect_for_array(
		"give each element its own line: put alignas(64) on head, the first member of Queue "
		"(24 -> 64 bytes each). Then malloc and calloc no longer suffice for the type at a.c:7: "
		"use aligned_alloc(64, size), and memset if it must be zero.",
		(struct line_object){ OBJECT_HEAP, .allocator = "malloc", .alloc_site = "a.c:7" },
		&queue, 0);
	expect_for_array("give each element its own line: declare Queue with alignas(64) "
			 "(24 -> 64 bytes each)." NO_MALLOC_CXX,
			 (struct line_object){ OBJECT_GLOBAL, .language = LANGUAGE_CXX }, &queue,
			 0);
	expect_for_array("give each element its own line: put #[repr(align(64))] on Queue "
			 "(24 -> 64 bytes each).",
			 (struct line_object){ OBJECT_HEAP, .language = LANGUAGE_RUST,
					       .allocator = "malloc" },
			 &queue, 0);
	expect_for_array("give each element its own line: end Queue with a field _ [64]byte "
			 "(24 -> 88 bytes each).",
			 (struct line_object){ OBJECT_HEAP, .language = LANGUAGE_GO }, &queue, 0);
	expect_for_array("give each element its own line: in hits, replace long with struct padded "
			 "{ alignas(64) long value; } (8 -> 64 bytes each).",
			 (struct line_object){ OBJECT_GLOBAL, "hits" }, &number, 0);
	expect_for_array(
		"give each element its own line: give hits a new first dimension of 9, "
		"and use only its index 1 (8 -> 72 bytes each).",
		(struct line_object){ OBJECT_GLOBAL, "hits", .language = LANGUAGE_FORTRAN },
		&number, 0);
}

TEST(elements_of_a_whole_line_need_only_an_aligned_start)
{
	const struct data_type args = STRUCT("args", 64, NUMBER("first", 0), NUMBER("last", 56));

	expect_for_array("the elements fill whole lines already, but the first starts inside one: "
			 "allocate it with aligned_alloc(64, its size rounded up to a multiple of "
			 "64) (still 128 bytes).",
			 (struct line_object){ OBJECT_HEAP, .allocator = "malloc" }, &args, -16);
	expect_for_array("the elements fill whole lines already, but the first starts inside one: "
			 "put alignas(64) on all (still 128 bytes).",
			 (struct line_object){ OBJECT_GLOBAL, "all" }, &args, -32);
}

TEST(a_long_array_is_divided_not_padded)
{
	SCOPED(arena) arena = { 0 };
	const struct data_type *array = type_array(&number, 5000, &arena);
	const struct line_object sums = { OBJECT_GLOBAL, "sums", .offset = -800, .size = 40000 };

	expect_advice("give each thread a run of elements that starts and ends on a 64-byte line, "
		      "or let it work in a local variable and store the result once.",
		      .uses = USES({ 0, "1", NULL, &sums, array }, { 8, "2", NULL, &sums, array }));
}

static const struct line_object jobs = { OBJECT_GLOBAL, "jobs", "Queue", .size = 24 };

#define QUEUE_USES(head, tail, done)                                                           \
	USES({ 0, head, "jobs.head", &jobs, &queue }, { 8, tail, "jobs.tail", &jobs, &queue }, \
	     { 16, done, "jobs.done", &jobs, &queue })

TEST(only_the_members_that_must_move)
{
	expect_advice("move the members of Queue apart: put alignas(64) on tail and done "
		      "(24 -> 192 bytes)." NO_MALLOC,
		      .uses = QUEUE_USES("1", "2", "3"));
	expect_advice("move the members of Queue apart: put alignas(64) on tail "
		      "(24 -> 128 bytes)." NO_MALLOC,
		      .uses = QUEUE_USES("1", "2", "2"));
}

TEST(work_that_changes_cpus_does_not_conflict_with_itself)
{
	expect_advice("move the members of Queue apart: put alignas(64) on tail "
		      "(24 -> 128 bytes)." NO_MALLOC,
		      .uses = QUEUE_USES("1", "2", "2"), .swap_after = 10);
}

TEST(an_access_that_is_seldom_seen_changes_nothing)
{
	expect_advice("move the members of Queue apart: put alignas(64) on tail "
		      "(24 -> 128 bytes)." NO_MALLOC,
		      .uses = USES({ 0, "1", NULL, &jobs, &queue }, { 8, "2", NULL, &jobs, &queue },
				   { 16, "3", NULL, &jobs, &queue, .once_in = 100 }));
}

TEST(a_store_that_is_seldom_seen_counts_between_two_busy_members)
{
	expect_advice(
		"move the members of Queue apart: put alignas(64) on tail and done (24 -> 192 bytes)." NO_MALLOC,
		.uses = USES({ 0, "1", NULL, &jobs, &queue }, { 8, "2", NULL, &jobs, &queue, true },
			     { 8, "2", NULL, &jobs, &queue, .once_in = 100 },
			     { 16, "1", NULL, &jobs, &queue, true }));
}

TEST(a_cpu_that_is_seldom_seen_counts_on_all_that_it_uses)
{
	expect_advice(
		"move the members of Queue apart: put alignas(64) on tail and done (24 -> 192 bytes)." NO_MALLOC,
		.uses = USES({ 0, "2", NULL, &jobs, &queue, .once_in = 20 },
			     { 8, "1", NULL, &jobs, &queue },
			     { 16, "1", NULL, &jobs, &queue, true },
			     { 16, "2", NULL, &jobs, &queue, true, 20 }));
}

TEST(turns_that_are_far_apart_in_time_are_no_conflict)
{
	expect_advice(
		"move the members of Queue apart: put alignas(64) on tail (24 -> 128 bytes)." NO_MALLOC,
		.uses = USES({ 0, "1", NULL, &jobs, &queue }, { 8, "2", NULL, &jobs, &queue },
			     { 8, "2", NULL, &jobs, &queue, .is_late = true },
			     { 16, "3", NULL, &jobs, &queue, .is_late = true }));
}

TEST(what_is_truly_shared_stays_together)
{
	expect_advice(
		"move the members of Queue apart: put alignas(64) on done "
		"(24 -> 128 bytes)." NO_MALLOC
		" That leaves jobs.head, which no change of layout can help. Let each thread "
		"work on a copy of its own and combine the copies at the end, or update it in "
		"batches.",
		VERDICT_MIXED, .uses = QUEUE_USES("12", "12", "3"));
}

static const struct data_type cold = { TYPE_ARRAY,     "long[12]",	   .size = 96,
				       .alignment = 8, .element = &number, .count = 12 };
static const struct data_type link_type =
	STRUCT("link", 136, NUMBER("id", 0), NUMBER("spare", 8), NUMBER("rx", 16),
	       { "cold", &cold, 24, 96, 0, 8 }, NUMBER("tx", 120), NUMBER("limit", 128));

static void expect_for_link(const char *expected, enum source_language language, const char *limit)
{
	const struct line_object link = { OBJECT_GLOBAL, "link", .size = 136,
					  .language = language };

	expect_advice(expected, .uses = USES({ 0, "1", NULL, &link, &link_type, true },
					     { 16, "2", NULL, &link, &link_type }, { 120, "2" },
					     { 128, limit, .only_reads = true }));
}

TEST(a_member_is_not_pushed_onto_another_cpus_line)
{
	expect_for_link("move the members of link apart: put alignas(64) on rx and limit "
			"(136 -> 256 bytes)." NO_MALLOC,
			LANGUAGE_C, "1");
	expect_for_link("move the members of link apart: put alignas(64) on rx "
			"(136 -> 192 bytes)." NO_MALLOC,
			LANGUAGE_C, "2");
}

TEST(padding_holds_wherever_the_object_starts)
{
	expect_for_link(
		"move the members of link apart: put a field _ [64]byte before each of rx and "
		"limit (136 -> 264 bytes).",
		LANGUAGE_GO, "1");
}

TEST(the_plan_is_the_same_wherever_the_object_lay)
{
	for (int64_t start = 0; start <= 48; start += 16) {
		const struct line_object block = { OBJECT_HEAP, .offset = start, .size = 24 };

		expect_advice("move the members of Queue apart: put alignas(64) on tail and done "
			      "(24 -> 192 bytes)." NO_MALLOC,
			      .uses = USES({ start, "1", NULL, &block, &queue },
					   { start + 8, "2", NULL, &block, &queue },
					   { start + 16, "3", NULL, &block, &queue }));
	}
}

TEST(a_struct_that_only_starts_badly_keeps_its_layout)
{
	const struct data_type wide = STRUCT("wide", 72, NUMBER("near", 56), NUMBER("far", 64));
	const struct line_object it = { OBJECT_GLOBAL, "it", "wide", .offset = -32, .size = 72 };

	expect_advice("its members are far enough apart once it starts a line: put alignas(64) on "
		      "it (72 -> 128 bytes).",
		      .uses = USES({ 24, "1", NULL, &it, &wide }, { 32, "2", NULL, &it, &wide }));
}

TEST(a_bit_field_moves_with_the_member_before_it)
{
	const struct data_type flags = STRUCT("flags", 24, NUMBER("hits", 0), NUMBER("spare", 8),
					      { "busy", &number, 16, 1, 1, 8 });

	expect_advice(
		"move the members of flags apart: put alignas(64) on spare "
		"(24 -> 128 bytes)." NO_MALLOC,
		.uses = USES({ 0, "1", NULL, &jobs, &flags }, { 16, "2", NULL, &jobs, &flags }));
	expect_advice(
		"keep what different threads use on separate lines: put alignas(64) on what "
		"each thread writes.",
		.uses = USES({ 8, "1", NULL, &jobs, &flags }, { 16, "2", NULL, &jobs, &flags }));
}

TEST(a_librarys_members_are_never_named)
{
	struct data_type holder = STRUCT("std::holder", 32, NUMBER("_M_use_count", 0),
					 { "_M_value", &queue, 8, 24, 0, 8 });
	const struct line_object block = { OBJECT_HEAP, .size = 32, .language = LANGUAGE_CXX };

	holder.is_library = true;
	expect_advice(
		"move your data away from the library's: declare Queue with alignas(64) "
		"(24 -> 64 bytes)." NO_MALLOC_CXX,
		.uses = USES({ 0, "1", NULL, &block, &holder }, { 8, "2", NULL, &block, &holder }));
}

TEST(a_type_that_grows_moves_what_holds_it)
{
	const struct data_type outer = STRUCT("outer", 40, NUMBER("id", 0),
					      { "jobs", &queue, 8, 24, 0, 8 }, NUMBER("end", 32));
	bool moved[] = { false, true, false };
	struct layout_plan plan = { 64, .count = 1,
				    .changes = { { CHANGE_MEMBERS, .type = &queue, moved } } };
	SCOPED(new_layout) layout = { &plan };

	assert_int_equal(new_layout_offset(&layout, &outer, 8), 64);
	assert_int_equal(new_layout_offset(&layout, &outer, 26), 64 + 74);
	assert_int_equal(new_layout_offset(&layout, &outer, 32), 192);
	assert_int_equal(new_layout_shape(&layout, &outer).size, 256);
}

TEST(true_sharing_gets_no_padding)
{
	expect_advice(
		"the threads all use table[].lock, which no change of layout can help. It looks "
		"like a lock: take it less often, by doing more each time, or split it so that "
		"threads mostly take different ones.",
		VERDICT_TRUE_SHARING, .uses = USES({ 0, "12", "table[17].lock" }));
	expect_advice(
		"the threads all use blocks, which no change of layout can help. Let each "
		"thread work on a copy of its own and combine the copies at the end, or update "
		"it in batches.",
		VERDICT_TRUE_SHARING, .uses = USES({ 0, "12", "blocks" }));
}

TEST(the_remedy_fits_what_is_shared)
{
	SCOPED(arena) arena = { 0 };
	struct story barrier = { VERDICT_TRUE_SHARING,
				 .uses = USES({ 0, "12", "gate.arrived", .once_in = 5 },
					      { 8, "12", "gate.passed" }) };
	struct story published = { VERDICT_TRUE_SHARING,
				   .uses = USES({ 0, "1", "lock_epoch" },
						{ 0, "12", "lock_epoch", .only_reads = true }) };

	assert_non_null(
		strstr(advise(barrier, &arena),
		       "gate.passed, which no change of layout can help. It looks like a barrier"));
	assert_non_null(strstr(advise(published, &arena), "One thread writes it"));
}

TEST(an_access_that_runs_into_the_next_line)
{
	const struct data_type port = STRUCT("struct {...}", 80, NUMBER("id", 0),
					     NUMBER("sent", 60), NUMBER("received", 72));
	const struct line_object it = { OBJECT_GLOBAL, "it", .offset = -64, .size = 80 };

	expect_advice(
		"move the members of it apart: put alignas(64) on received (80 -> 192 bytes).",
		.uses = USES({ -4, "1" }, { 8, "2", NULL, &it, &port }));
}

TEST(words_that_are_about_as_busy_are_chosen_by_name)
{
	SCOPED(arena) arena = { 0 };

	for (unsigned slower = 0; slower < 2; slower++) {
		struct story story = { VERDICT_TRUE_SHARING,
				       .uses = USES({ 0, "12", "sum", .once_in = 1 + slower },
						    { 8, "12", "count", .once_in = 2 - slower },
						    { 16, "12", "aside", .once_in = 50 }) };

		assert_non_null(strstr(advise(story, &arena), "all use count,"));
	}
}

TEST(successive_owners_of_an_address_are_no_neighbours)
{
	const struct line_object first = { OBJECT_HEAP, .size = 24, .language = LANGUAGE_RUST };
	const struct line_object second = { OBJECT_HEAP, .offset = 16, .size = 24,
					    .allocator = "malloc" };

	expect_advice("move the members of Queue apart: wrap tail in a #[repr(align(64))] struct "
		      "(24 -> 128 bytes).",
		      .uses = USES({ 0, "1", NULL, &first, &queue },
				   { 8, "2", NULL, &first, &queue }, { 24, "3", NULL, &second }));
}

TEST(objects_of_one_type_that_only_pointers_tell_of)
{
	const struct line_object first = { OBJECT_UNKNOWN, .size = 24, .language = LANGUAGE_CXX };
	struct line_object second = first;

	second.offset = 24;
	expect_advice(
		"give each object its own line: declare Queue with alignas(64) (24 -> 64 "
		"bytes each)." NO_MALLOC_CXX,
		.uses = USES({ 0, "1", NULL, &first, &queue }, { 24, "2", NULL, &second, &queue }));
}

TEST(elements_of_a_slice_that_only_pointers_tell_of)
{
	const struct line_object first = { OBJECT_UNKNOWN, .size = 8, .element_size = 8,
					   .language = LANGUAGE_GO };
	struct line_object second = first;

	second.offset = 8;
	expect_advice(
		"give each element its own line: in the array, replace long with struct { value long; _ [64]byte } (8 -> 72 bytes each).",
		.uses = USES({ 0, "1", NULL, &first, &number },
			     { 8, "2", NULL, &second, &number }));
}

TEST(variables_in_either_order)
{
	for (uint32_t at = 0; at <= 16; at += 16) {
		const struct line_object a = { OBJECT_GLOBAL, "a", .offset = at, .size = 8 };
		const struct line_object b = { OBJECT_GLOBAL, "b", .offset = 16 - at, .size = 8 };

		expect_advice("give each variable its own line: put alignas(64) on a and b "
			      "(16 -> 128 bytes in all).",
			      .uses = USES({ at, "1", "a", &a }, { 16 - at, "2", "b", &b }));
	}
}

TEST(what_the_linker_made_is_not_the_users_to_align)
{
	const struct line_object got = { OBJECT_GLOBAL, "_GLOBAL_OFFSET_TABLE_", .offset = 8,
					 .size = 8, .is_library = true };
	const struct line_object early = { OBJECT_GLOBAL, "served", .size = 8 };
	const struct line_object late = { OBJECT_GLOBAL, "served", .offset = 16, .size = 8 };

	expect_advice("give each variable its own line: put alignas(64) on served (8 -> 64 bytes).",
		      .uses = USES({ 8, "1", NULL, &got, NULL, true }, { 16, "2", NULL, &late }));
	expect_advice("give each variable its own line: make served the only member of a struct, "
		      "with alignas(64) on it (8 -> 64 bytes).",
		      .uses = USES({ 0, "2", NULL, &early }, { 8, "1", NULL, &got, NULL, true }));
}

TEST(nameless_bytes_in_each_language)
{
	const char *const words[LANGUAGE_COUNT] = {
		[LANGUAGE_C] = "alignas(64)",	     [LANGUAGE_CXX] = "alignas(64)",
		[LANGUAGE_RUST] = "repr(align(64))", [LANGUAGE_GO] = "_ [64]byte",
		[LANGUAGE_FORTRAN] = "private copy", [LANGUAGE_JAVA] = "Contended",
	};
	SCOPED(arena) arena = { 0 };

	for (enum source_language language = 0; language < LANGUAGE_COUNT; language++) {
		struct story story = { .language = language, USES({ 0, "1" }, { 16, "2" }) };
		const char *text = advise(story, &arena);

		assert_non_null(strstr(text, words[language]));
		assert_int_equal(strstr(text, "alignas") != NULL, language <= LANGUAGE_CXX);
	}
}

static bool is_called_a_lock(const char *name)
{
	SCOPED(arena) arena = { 0 };
	struct story story = { VERDICT_TRUE_SHARING, .uses = USES({ 0, "12", name }) };

	return strstr(advise(story, &arena), "looks like a lock");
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

TEST(rows)
{
	SCOPED(arena) arena = { 0 };
	const struct data_type *pair = type_array(&number, 2, &arena);

	expect_for_array("give each element its own line: make a struct of a row of hits, and put "
			 "alignas(64) on its member (16 -> 64 bytes each).",
			 (struct line_object){ OBJECT_GLOBAL, "hits" }, pair, 0);
	expect_for_array(
		"give each element its own line: make the first dimension of hits longer "
		"by 8, and leave the new elements unused (16 -> 80 bytes each).",
		(struct line_object){ OBJECT_GLOBAL, "hits", .language = LANGUAGE_FORTRAN }, pair,
		0);
	expect_for_array("the elements fill whole lines already, but the first starts inside one: "
			 "allocate it with aligned_alloc(64, its size rounded up to a multiple of "
			 "64) (still 128 bytes).",
			 (struct line_object){ OBJECT_HEAP, .allocator = "malloc" },
			 type_array(&number, 8, &arena), -48);
}

TEST(neighbouring_blocks_get_one_change)
{
	const struct line_object slab = { OBJECT_SLAB, .size = 32, .alloc_site = "a.c:7" };
	struct line_object next_slab = slab;

	next_slab.offset = 32;
	expect_advice("give each block its own line: take it at a.c:7 from a cache with "
		      "SLAB_HWCACHE_ALIGN and objects of at least 64 bytes (32 -> 64 bytes).",
		      .uses = USES({ 0, "1", NULL, &slab }, { 32, "2", NULL, &next_slab }));
	for (uint32_t at = 0; at <= 32; at += 32) {
		struct line_object one = {
			OBJECT_HEAP,	    .offset = at,	   .size = 32,
			.allocator = "new", .alloc_site = "a.c:7", .language = LANGUAGE_CXX
		};
		struct line_object other = one;

		other.offset = 32 - at;
		other.alloc_site = "b.c:9";
		expect_advice(
			"give each block its own line: allocate it at a.c:7 with operator "
			"new(size, std::align_val_t(64)), its size rounded up to a multiple "
			"of 64 (32 -> 64 bytes).",
			.uses = USES({ at, "1", NULL, &one }, { 32 - at, "2", NULL, &other }));
	}
}

TEST(the_log_has_the_cpus_of_the_accesses_around_a_line)
{
	SCOPED(scenario) s = { 0 };
	SCOPED(scanned) scanned = { 0 };
	SCOPED_ARRAY struct timed_accesses found = { 0 };

	scenario_process(&s, .name = "app");
	scenario_store(&s, .addr = SCENARIO_HEAP + 8, .cpu = 1, .time_ns = 1000000);
	scenario_load(&s, .addr = SCENARIO_HEAP + 5000, .cpu = 2, .time_ns = 2000000);
	scenario_load(&s, .addr = SCENARIO_HEAP + 900000, .cpu = 3);
	scanned_read(&scanned, &s);
	SCOPED(access_log) log = { &scanned.recording };
	struct line_key line = line_key_of(scanned.samples.items, 64);

	access_log_expect(&log, line);
	access_log_read(&log, line, 1 << 20, &found);
	assert_int_equal(found.list.count, 2);
	for (size_t i = 0; i < found.list.count; i++) {
		assert_int_equal(found.list.items[i].cpu, i + 1);
		assert_int_equal(found.list.items[i].writes, i == 0);
		assert_int_equal(found.list.items[i].instant,
				 (i + 1) * 1000000 / ACCESS_INSTANT_NS);
	}
}

TEST(thinning_keeps_neighbours_in_time_together)
{
	SCOPED_ARRAY struct timed_accesses accesses = { 0 };

	for (uint64_t instant = 0; instant < 100000; instant++)
		for (int copy = 0; copy < 2; copy++)
			ARRAY_PUSH(&accesses.list, (struct timed_access){ { 0, LINE }, instant });
	timed_accesses_thin(&accesses, 10000);
	assert_in_range(accesses.list.count, 2500, 10000);
	for (size_t i = 0; i + 1 < accesses.list.count; i += 2)
		assert_int_equal(accesses.list.items[i].instant + 1,
				 accesses.list.items[i + 1].instant);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(elements_in_each_language),
		cmocka_unit_test(elements_of_a_whole_line_need_only_an_aligned_start),
		cmocka_unit_test(a_long_array_is_divided_not_padded),
		cmocka_unit_test(only_the_members_that_must_move),
		cmocka_unit_test(work_that_changes_cpus_does_not_conflict_with_itself),
		cmocka_unit_test(an_access_that_is_seldom_seen_changes_nothing),
		cmocka_unit_test(a_store_that_is_seldom_seen_counts_between_two_busy_members),
		cmocka_unit_test(a_cpu_that_is_seldom_seen_counts_on_all_that_it_uses),
		cmocka_unit_test(turns_that_are_far_apart_in_time_are_no_conflict),
		cmocka_unit_test(what_is_truly_shared_stays_together),
		cmocka_unit_test(a_member_is_not_pushed_onto_another_cpus_line),
		cmocka_unit_test(padding_holds_wherever_the_object_starts),
		cmocka_unit_test(the_plan_is_the_same_wherever_the_object_lay),
		cmocka_unit_test(a_struct_that_only_starts_badly_keeps_its_layout),
		cmocka_unit_test(a_bit_field_moves_with_the_member_before_it),
		cmocka_unit_test(a_librarys_members_are_never_named),
		cmocka_unit_test(a_type_that_grows_moves_what_holds_it),
		cmocka_unit_test(true_sharing_gets_no_padding),
		cmocka_unit_test(the_remedy_fits_what_is_shared),
		cmocka_unit_test(an_access_that_runs_into_the_next_line),
		cmocka_unit_test(words_that_are_about_as_busy_are_chosen_by_name),
		cmocka_unit_test(successive_owners_of_an_address_are_no_neighbours),
		cmocka_unit_test(objects_of_one_type_that_only_pointers_tell_of),
		cmocka_unit_test(elements_of_a_slice_that_only_pointers_tell_of),
		cmocka_unit_test(variables_in_either_order),
		cmocka_unit_test(what_the_linker_made_is_not_the_users_to_align),
		cmocka_unit_test(nameless_bytes_in_each_language),
		cmocka_unit_test(a_lock_is_known_by_the_start_of_a_word_in_any_case),
		cmocka_unit_test(rows),
		cmocka_unit_test(neighbouring_blocks_get_one_change),
		cmocka_unit_test(the_log_has_the_cpus_of_the_accesses_around_a_line),
		cmocka_unit_test(thinning_keeps_neighbours_in_time_together),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
