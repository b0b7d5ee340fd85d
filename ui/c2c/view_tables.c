// SPDX-License-Identifier: GPL-2.0-only
#include "ui/c2c/view_tables.h"

#include <math.h>

#include "ui/c2c/queries.h"
#include "util/base/buffer.h"
#include "util/base/scoped.h"

enum {
	LINES_LISTED = 6
};

static const char *list_ranks(const struct function_pair *pair, struct arena *arena)
{
	SCOPED(buffer) text = { 0 };

	for (size_t i = 0; i < MIN(pair->line_count, LINES_LISTED); i++)
		buffer_printf(&text, "%s#%zu", i ? " " : "", pair->lines[i] + 1);
	if (pair->line_count > LINES_LISTED)
		buffer_add_text(&text, " ..");
	return arena_strdup(arena, buffer_text(&text));
}

static struct cell pair_cell(const struct table *table, size_t row, size_t column,
			     struct arena *arena)
{
	const struct function_pairs *pairs = table->context;
	const struct function_pair *pair = &pairs->items[row];
	const struct cell cells[] = { cell_count(pair->samples), cell_text(pair->writer),
				      cell_text(pair->reader), cell_count(pair->line_count) };

	return column < COUNT_OF(cells) ? cells[column] : cell_text(list_ranks(pair, arena));
}

static struct cell id_cell(int32_t id)
{
	return id < 0 ? cell_text(NULL) : cell_count(id);
}

static struct cell matrix_cell(const struct table *table, size_t row, size_t column,
			       struct arena *arena UNUSED)
{
	const struct contention_matrix *matrix = table->context;
	const struct cell cells[] = { id_cell(matrix->ids.ids[row / matrix->ids.count]),
				      id_cell(matrix->ids.ids[row % matrix->ids.count]),
				      cell_count(llround(matrix->cells[row])) };

	return cells[column];
}

static struct cell history_cell(const struct table *table, size_t row, size_t column,
				struct arena *arena UNUSED)
{
	const struct contention_history *history = table->context;
	uint64_t span_ns = history->last_ns - history->first_ns;
	const struct cell cells[] = {
		cell_count(history->first_ns + (uint64_t)((double)span_ns * row / HISTORY_SLOTS)),
		cell_count(history->all[row]),
		cell_count(history->contended[row]),
	};

	return cells[column];
}

struct table pair_table(const struct function_pairs *pairs)
{
	static const struct column columns[] = {
		{ "samples", "Samples" },
		{ "writer", "Writer", .left_aligned = true },
		{ "reader", "Reader or other writer", .left_aligned = true },
		{ "lines", "Lines" },
		{ "first_lines", "Which", .left_aligned = true, .optional = true },
	};

	return (struct table){ "functions",  "Functions that contend",
			       columns,	     COUNT_OF(columns),
			       pairs->count, pair_cell,
			       pairs };
}

struct table matrix_table(const struct contention_matrix *matrix, enum matrix_axis axis)
{
	static const char *const keys[] = {
		[AXIS_THREAD] = "threads", [AXIS_CPU] = "cpus", [AXIS_NODE] = "nodes"
	};
	static const struct column columns[] = {
		{ "sufferer", "Sufferer" },
		{ "cause", "Cause" },
		{ "samples", "Samples" },
	};

	return (struct table){ keys[axis],
			       NULL,
			       columns,
			       COUNT_OF(columns),
			       matrix->ids.count * matrix->ids.count,
			       matrix_cell,
			       matrix };
}

struct table history_table(const struct contention_history *history)
{
	static const struct column columns[] = {
		{ "time_ns", "Time" },
		{ "samples", "Samples" },
		{ "contended", "Contended" },
	};

	return (struct table){ "timeline",
			       NULL,
			       columns,
			       COUNT_OF(columns),
			       history_has_times(history) ? HISTORY_SLOTS : 0,
			       history_cell,
			       history };
}
