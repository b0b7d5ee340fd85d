// SPDX-License-Identifier: GPL-2.0-only
#include "util/analysis/diff/diff_match.h"

#include "util/analysis/diff/line_marks.h"
#include "util/base/hash.h"
#include "util/base/scoped.h"

enum {
	IN_BEFORE = 1,
	IN_AFTER = 2,
};

/* One for each line of both recordings. Those of one finding form a tree. */
struct node {
	const struct finding *line;
	size_t position;
	struct line_marks marks;
	struct node *parent;
	unsigned side, sides; /* its own, and for a root those of its whole tree */
	struct diff_entry *entry; /* of a root */
};

struct nodes {
	ARRAY(struct node) list;
};

struct marked {
	uint64_t key;
	struct node *node;
};

static struct node *root_of(struct node *node)
{
	while (node->parent) {
		if (node->parent->parent)
			node->parent = node->parent->parent;
		node = node->parent;
	}
	return node;
}

static void join(struct node *a, struct node *b)
{
	struct node *root = root_of(a), *other = root_of(b);

	if (root == other)
		return;
	other->parent = root;
	root->sides |= other->sides;
}

static void add_nodes(struct nodes *nodes, const struct findings *findings, unsigned side,
		      struct arena *arena)
{
	for (size_t i = 0; i < findings->line_count; i++)
		if (findings->lines[i].verdict != VERDICT_NONE)
			ARRAY_PUSH(&nodes->list, (struct node){ &findings->lines[i], i,
								line_marks_of(findings, i, arena),
								.side = side, .sides = side });
}

static void join_by_data(struct nodes *nodes)
{
	SCOPED(hash_table) first = { 0 };

	ARRAY_FOR_EACH(node, &nodes->list) {
		for (size_t i = 0; i < node->marks.count; i++) {
			struct marked *marked = HASH_INSERT(&first, struct marked,
							    &node->marks.items[i].by[MARK_DATA]);

			if (!marked->node)
				marked->node = node;
			join(marked->node, node);
		}
	}
}

/* A weaker mark counts only where the stronger ones could not have agreed. */
static bool may_match(const struct line_marks *a, const struct line_marks *b, enum mark_kind kind)
{
	if (kind == MARK_CODE)
		return a->known != b->known;
	return !(a->known & b->known & KNOWS_FUNCTION) &&
	       (a->known != b->known || a->build != b->build);
}

/* One recording may lack names that the other has: it had no --heap, or its binary is gone. */
static void join_leftovers(struct nodes *nodes, enum mark_kind kind)
{
	SCOPED(hash_table) earlier = { 0 };

	ARRAY_FOR_EACH(node, &nodes->list) {
		for (size_t i = 0; root_of(node)->sides == node->side && i < node->marks.count;
		     i++) {
			struct marked *marked = HASH_INSERT(&earlier, struct marked,
							    &node->marks.items[i].by[kind]);

			if (!marked->node && node->side == IN_BEFORE)
				marked->node = node;
			else if (marked->node && node->side == IN_AFTER &&
				 may_match(&marked->node->marks, &node->marks, kind))
				join(marked->node, node);
		}
	}
}

static struct diff_side *side_of(struct node *node)
{
	struct diff_entry *entry = root_of(node)->entry;

	return node->side == IN_BEFORE ? &entry->before : &entry->after;
}

static void add_line(struct diff_side *side, const struct finding *line)
{
	side->line_count++;
	side->samples += line->samples;
	side->support += line->support;
	side->share += line->share;
	side->falsely_shared |= verdict_has_false_sharing(line->verdict);
}

/* The sides' lines have been counted. Each side gets its room at its first line. */
static void list_lines(struct nodes *nodes, struct arena *arena)
{
	ARRAY_FOR_EACH(node, &nodes->list) {
		struct diff_side *side = side_of(node);

		if (!side->lines) {
			side->lines = ARENA_NEW(arena, size_t, side->line_count);
			side->line_count = 0;
		}
		((size_t *)side->lines)[side->line_count++] = node->position;
	}
}

struct diff_entry *diff_match(const struct findings *before, const struct findings *after,
			      size_t *count, struct notes *notes, struct arena *arena)
{
	SCOPED_ARRAY struct nodes nodes = { 0 };

	add_nodes(&nodes, before, IN_BEFORE, arena);
	add_nodes(&nodes, after, IN_AFTER, arena);
	join_by_data(&nodes);
	join_leftovers(&nodes, MARK_CODE);
	join_leftovers(&nodes, MARK_BYTES);
	struct diff_entry *entries = ARENA_NEW(arena, struct diff_entry, nodes.list.count);

	*count = 0;
	ARRAY_FOR_EACH(node, &nodes.list) {
		struct node *root = root_of(node);

		if (!root->entry)
			root->entry = &entries[(*count)++];
		add_line(side_of(node), node->line);
		if (!node->marks.known && root->sides == node->side)
			notes_remark(
				notes,
				"Findings without symbols are matched by offsets alone. After a rebuild, "
				"one finding may be listed as both fixed and new.");
	}
	list_lines(&nodes, arena);
	return entries;
}
