// SPDX-License-Identifier: GPL-2.0-only
/* The order that `layout` proposes. */
#include "tests/support/seeded.h"
#include "tests/support/unit.h"
#include "util/analysis/layout/member_order.h"
#include "util/base/buffer.h"
#include "util/base/scoped.h"

enum {
	LINE = 64,
	MAX_MEMBERS = 16,
};

/* A member with a user is hot. Members of different users are rivals, except under a lock. */
struct sketch {
	const char *name;
	uint64_t size;
	char user;
	bool is_base, under_lock;
};

static enum member_relation between(const void *context, size_t a, size_t b)
{
	const struct sketch *members = context;

	if (members[a].under_lock && members[b].under_lock)
		return MEMBERS_BOTH_SHARED;
	return members[a].user != members[b].user ? MEMBERS_RIVALS : MEMBERS_INDIFFERENT;
}

static uint32_t alignment_of(uint64_t size)
{
	return MIN(size & -size, 8);
}

static struct type_layout arrange(const struct sketch *sketch, size_t count, struct arena *arena)
{
	static const struct data_type scalar = { TYPE_SCALAR };
	struct data_member *members = ARENA_NEW(arena, struct data_member, count);
	struct layout_member *uses = ARENA_NEW(arena, struct layout_member, count);
	struct data_type type = { TYPE_STRUCT, .alignment = 8, .members = members,
				  .member_count = count };

	for (size_t i = 0; i < count; i++) {
		uint64_t alignment = alignment_of(sketch[i].size),
			 offset = ROUND_UP(type.size, alignment);

		members[i] = (struct data_member){ sketch[i].name,
						   &scalar,
						   offset,
						   sketch[i].size,
						   .alignment = alignment,
						   .is_base = sketch[i].is_base };
		uses[i] = (struct layout_member){ sketch[i].name, .offset = offset,
						  .size = sketch[i].size,
						  .loads = sketch[i].user ? 100 - i : 0,
						  .hot = sketch[i].user };
		type.size = offset + sketch[i].size;
	}
	struct type_layout layout = { .size = type.size, .members = uses, .member_count = count };

	member_order_find(&layout, &type, (struct member_relations){ between, sketch }, LINE,
			  arena);
	return layout;
}

static void expect_order(const struct sketch *sketch, size_t count, const char *wanted)
{
	SCOPED(arena) arena = { 0 };
	SCOPED(buffer) text = { 0 };
	struct type_layout layout = arrange(sketch, count, &arena);

	buffer_printf(&text, "%d to %d:", (int)layout.hot_lines, (int)layout.hot_lines_needed);
	for (size_t i = 0; layout.order && i < count; i++)
		buffer_printf(&text, " %s%s", layout.order[i].starts_line ? "| " : "",
			      sketch[layout.order[i].member].name);
	assert_string_equal(buffer_text(&text), wanted);
}

#define EXPECT_ORDER(wanted, ...)                      \
	expect_order((struct sketch[]){ __VA_ARGS__ }, \
		     COUNT_OF(((struct sketch[]){ __VA_ARGS__ })), wanted)

TEST(hot_members_come_together)
{
	EXPECT_ORDER("2 to 1: x speed name", { "x", 8, 'a' }, { "name", 120 }, { "speed", 8, 'a' });
	EXPECT_ORDER("1 to 1:", { "x", 8, 'a' }, { "id", 4 }, { "speed", 8, 'a' });
}

TEST(rivals_are_parted_and_never_joined)
{
	EXPECT_ORDER("2 to 2: sent limit id | received name", { "sent", 8, 'a' }, { "name", 56 },
		     { "limit", 8, 'a' }, { "received", 8, 'b' }, { "id", 4 });
	EXPECT_ORDER("2 to 2:", { "sent", 8, 'a' }, { "name", 120 }, { "received", 8, 'b' });
}

TEST(a_lock_stays_with_its_data)
{
	EXPECT_ORDER("1 to 1:", { "lock", 40, 'a', .under_lock = true },
		     { "count", 8, 'b', .under_lock = true });
}

TEST(a_base_class_stays_first)
{
	EXPECT_ORDER("3 to 1: base | x y name", { "base", 56, .is_base = true }, { "x", 16, 'a' },
		     { "name", 120 }, { "y", 8, 'a' });
}

static void check_proposal(const struct type_layout *layout, const struct sketch *sketch)
{
	char user_of_line[2 * MAX_MEMBERS * 2] = { 0 };
	uint64_t end = 0, lines = 0;
	unsigned placed = 0;

	for (const struct proposed_member *next = layout->order;
	     next < layout->order + layout->member_count; next++) {
		const struct sketch *member = &sketch[next->member];

		assert_int_equal(
			next->offset,
			ROUND_UP(end, (uint64_t)(next->starts_line ? LINE :
								     alignment_of(member->size))));
		end = next->offset + member->size;
		placed |= 1u << next->member;
		for (uint64_t line = next->offset / LINE; member->user && line * LINE < end;
		     line++) {
			assert_true(!user_of_line[line] || user_of_line[line] == member->user);
			lines += !user_of_line[line];
			user_of_line[line] = member->user;
		}
	}
	assert_int_equal(placed, (1u << layout->member_count) - 1);
	assert_int_equal(lines, layout->hot_lines_needed);
	assert_true(end <= layout->new_size);
}

TEST(any_order_is_what_a_compiler_would_make_of_it_and_keeps_its_promise)
{
	uint64_t seed = 1;
	unsigned proposals = 0;

	for (int round = 0; round < 2000; round++) {
		SCOPED(arena) arena = { 0 };
		struct sketch sketch[MAX_MEMBERS];
		size_t count = 1 + next_random(&seed) % MAX_MEMBERS;

		for (size_t i = 0; i < count; i++)
			sketch[i] = (struct sketch){ "m", 1 + next_random(&seed) % 80,
						     "abc\0\0\0"[next_random(&seed) % 6] };
		struct type_layout layout = arrange(sketch, count, &arena);

		if (layout.order)
			check_proposal(&layout, sketch);
		proposals += layout.order != NULL;
	}
	assert_true(proposals > 1000);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(hot_members_come_together),
		cmocka_unit_test(rivals_are_parted_and_never_joined),
		cmocka_unit_test(a_lock_stays_with_its_data),
		cmocka_unit_test(a_base_class_stays_first),
		cmocka_unit_test(
			any_order_is_what_a_compiler_would_make_of_it_and_keeps_its_promise),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
