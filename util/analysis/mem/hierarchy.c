// SPDX-License-Identifier: GPL-2.0-only
#include "util/analysis/mem/hierarchy.h"

#include <assert.h>
#include <inttypes.h>

#include "util/analysis/spill/word_sort.h"
#include "util/base/scoped.h"

enum {
	LEVEL_INDENT = 3
};

struct tree_node {
	struct {
		uint64_t parent; /* 1 + its position, or 0 at the top */
		const struct known_label *label;
		uint64_t number;
	} key;
	uint32_t level;
	uint32_t first_child; /* in row_tree.siblings */
};

/* A node's place among its siblings, as words for word_sort(). */
struct sibling {
	uint64_t parent, order, tie, node;
};

struct row_tree {
	const struct mem_table *flat;
	const struct mem_layout *layout;
	ARRAY(const struct mem_column *) levels; /* the keys */
	ARRAY(const struct mem_column *) measures;
	struct hash_table nodes;
	ARRAY(uint64_t) sums; /* layout->sum_words for each node */
	ARRAY(struct sibling) siblings;
	ARRAY(uint32_t) rows; /* the nodes that are shown */
};

static struct tree_node *node_at(const struct row_tree *tree, size_t position)
{
	return HASH_ENTRIES(&tree->nodes, struct tree_node) + position;
}

static uint64_t *sums_at(const struct row_tree *tree, size_t position)
{
	return tree->sums.items + position * tree->layout->sum_words;
}

/* Adds the flat table's current row to one node on each level. */
static void add_row(struct row_tree *tree)
{
	const struct mem_table *flat = tree->flat;
	uint64_t parent = 0;

	for (size_t level = 0; level < tree->levels.count; level++) {
		const struct mem_column *column = tree->levels.items[level];
		const struct mem_key *key = column->field.key;
		struct tree_node wanted = { { parent } };

		if (key->label)
			wanted.key.label = mem_sites_label(&flat->report->sites, flat->site_rank,
							   column->slot);
		if (key->number)
			wanted.key.number = mem_layout_number(tree->layout, flat->key, key->number);
		struct tree_node *node = HASH_INSERT(&tree->nodes, struct tree_node, &wanted.key);
		size_t position = node - node_at(tree, 0);

		node->level = level;
		while (tree->sums.count < tree->nodes.count * tree->layout->sum_words)
			ARRAY_PUSH(&tree->sums, 0);
		for (size_t word = 0; word < tree->layout->sum_words; word++)
			sums_at(tree, position)[word] += flat->sums[word];
		parent = position + 1;
	}
}

/* As in the flat table: by the level's key if --sort has it before a measure, else by that. */
static uint64_t order_of(const struct row_tree *tree, size_t position)
{
	const struct tree_node *node = node_at(tree, position);
	const struct mem_key *key = tree->levels.items[node->level]->field.key;
	const struct mem_column *by = tree->layout->order.items;

	while (by->field.key && by->field.key != key)
		by++;
	if (!by->field.key)
		return mem_measure_order(by, sums_at(tree, position));
	return key->number ? node->key.number : node->key.label->rank;
}

static void sort_siblings(struct row_tree *tree)
{
	for (size_t i = 0; i < tree->nodes.count; i++)
		ARRAY_PUSH(&tree->siblings,
			   (struct sibling){ node_at(tree, i)->key.parent, order_of(tree, i),
					     ~sums_at(tree, i)[SUM_COST], i });
	word_sort((uint64_t *)tree->siblings.items, tree->siblings.count,
		  sizeof(struct sibling) / sizeof(uint64_t));
	for (size_t i = tree->siblings.count; i--;)
		if (tree->siblings.items[i].parent)
			node_at(tree, tree->siblings.items[i].parent - 1)->first_child = i;
}

static void list_rows(struct row_tree *tree, uint64_t parent, size_t first,
		      const struct hierarchy_limits *limits)
{
	double least_cost = mem_least_cost(limits->least_share, tree->flat->base_cost);
	size_t listed = 0;

	for (size_t i = first;
	     i < tree->siblings.count && tree->siblings.items[i].parent == parent &&
	     listed < limits->most_children;
	     i++) {
		size_t position = tree->siblings.items[i].node;

		if ((double)sums_at(tree, position)[SUM_COST] < least_cost)
			continue;
		listed++;
		ARRAY_PUSH(&tree->rows, position);
		if (node_at(tree, position)->level + 1 < tree->levels.count)
			list_rows(tree, position + 1, node_at(tree, position)->first_child, limits);
	}
}

/* The value on @level of the way to a node; unknown below the node. */
static struct cell key_cell(const struct row_tree *tree, size_t position, size_t level,
			    struct arena *arena)
{
	if (level > node_at(tree, position)->level)
		return cell_text(NULL);
	while (node_at(tree, position)->level > level)
		position = node_at(tree, position)->key.parent - 1;
	const struct tree_node *node = node_at(tree, position);
	struct mem_value value = { node->key.label ? &node->key.label->label : NULL,
				   node->key.number, sums_at(tree, position)[SUM_SAMPLES] };

	return mem_key_cell(tree->levels.items[level]->field.key, tree->flat->report->request.names,
			    &value, arena);
}

static struct cell indented_cell(const struct row_tree *tree, size_t position, struct arena *arena)
{
	unsigned level = node_at(tree, position)->level;
	struct cell cell = key_cell(tree, position, level, arena);
	const char *text =
		cell.type == CELL_TEXT ?
			cell.text :
			arena_printf(arena, cell.type == CELL_HEX ? "0x%" PRIx64 : "%" PRIu64,
				     cell.number);

	return cell_text(arena_printf(arena, "%*s%s", (int)level * LEVEL_INDENT, "", text));
}

/* After the measures, perf's layout has one indented column; the others, the depth and each key. */
static struct cell tree_cell(const struct table *table, size_t row, size_t column,
			     struct arena *arena)
{
	const struct row_tree *tree = table->context;
	size_t position = tree->rows.items[row], measures = tree->measures.count;

	if (column < measures)
		return mem_measure_cell(tree->measures.items[column], sums_at(tree, position),
					tree->flat->base_cost);
	if (tree->flat->report->request.names->perf_style)
		return indented_cell(tree, position, arena);
	return column == measures ? cell_count(node_at(tree, position)->level) :
				    key_cell(tree, position, column - measures - 1, arena);
}

static uint64_t read_row(const struct table *table, size_t row, bool follows UNUSED,
			 struct cell *cells, struct arena *arena)
{
	for (size_t column = 0; column < table->column_count; column++)
		cells[column] = tree_cell(table, row, column, arena);
	return UINT64_MAX;
}

static void replace_columns(struct table *table, const struct row_tree *tree, struct arena *arena)
{
	struct column *columns = ARENA_NEW(arena, struct column, table->column_count + 1);
	const struct mem_column *flat_columns = tree->layout->columns.items;
	size_t count = 0;
	SCOPED(buffer) titles = { 0 };

	ARRAY_FOR_EACH(measure, &tree->measures)
		columns[count++] = table->columns[*measure - flat_columns];
	columns[count++] = (struct column){ "depth", "Depth" };
	ARRAY_FOR_EACH(level, &tree->levels) {
		columns[count] = table->columns[*level - flat_columns];
		buffer_printf(&titles, "%s%s", titles.size ? " / " : "", columns[count++].title);
	}
	if (tree->flat->report->request.names->perf_style) {
		count = tree->measures.count;
		columns[count++] =
			(struct column){ "keys", arena_strdup(arena, buffer_text(&titles)),
					 .left_aligned = true };
	}
	table->columns = columns;
	table->column_count = count;
}

static bool build_tree(struct row_tree *tree, struct mem_table *flat, size_t row_count)
{
	tree->flat = flat;
	tree->layout = flat->report->request.layout;
	ARRAY_FOR_EACH(column, &tree->layout->columns) {
		if (column->field.key)
			ARRAY_PUSH(&tree->levels, column);
		else
			ARRAY_PUSH(&tree->measures, column);
	}
	assert(tree->levels.count && !tree->layout->percents.count);
	for (size_t row = 0; row < row_count; row++) {
		if (!mem_table_seek(flat, row))
			return false;
		add_row(tree);
	}
	sort_siblings(tree);
	return true;
}

bool mem_hierarchy_build(struct mem_hierarchy *hierarchy, struct mem_report *report,
			 struct hierarchy_limits limits, struct error *err)
{
	struct arena *arena = &hierarchy->arena;
	size_t count = report->view.section_count;
	struct mem_section *sections = ARENA_NEW(arena, struct mem_section, count);

	hierarchy->view = report->view;
	hierarchy->view.sections = sections;
	hierarchy->view.callers = NULL;
	hierarchy->view.zoom = NULL;
	hierarchy->trees = ARENA_NEW(arena, struct row_tree, count);
	for (size_t i = 0; i < count; i++) {
		struct mem_section *section = &sections[i];
		struct row_tree *tree = &hierarchy->trees[i];

		*section = report->view.sections[i];
		if (!build_tree(tree, &report->tables[i], section->table.row_count))
			return mem_report_check(report, err);
		list_rows(tree, 0, 0, &limits);
		replace_columns(&section->table, tree, arena);
		section->table.row_count = tree->rows.count;
		section->table.cell = tree_cell;
		section->table.context = tree;
		section->read_row = read_row;
		section->read_in_pieces = NULL;
		section->rows_left_out = tree->nodes.count - tree->rows.count;
		section->longest_texts =
			ARENA_NEW(arena, const char *, section->table.column_count);
	}
	return true;
}

void mem_hierarchy_fini(struct mem_hierarchy *hierarchy)
{
	for (size_t i = 0; i < hierarchy->view.section_count; i++) {
		struct row_tree *tree = &hierarchy->trees[i];

		ARRAY_FREE(&tree->levels);
		ARRAY_FREE(&tree->measures);
		hash_table_fini(&tree->nodes);
		ARRAY_FREE(&tree->sums);
		ARRAY_FREE(&tree->siblings);
		ARRAY_FREE(&tree->rows);
	}
	arena_fini(&hierarchy->arena);
}
