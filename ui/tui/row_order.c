// SPDX-License-Identifier: GPL-2.0-only
#include "ui/tui/row_order.h"

#include "ui/format/cell.h"
#include "ui/terminal/stopwatch.h"
#include "util/base/scoped.h"

enum {
	SLICE_MS = 4
};

static bool is_natural(const struct row_order *order)
{
	return !order->filter && !order->sorted;
}

static bool matches(const struct row_order *order, size_t row)
{
	const struct table *table = order->table;
	SCOPED(arena) arena = { 0 };

	for (size_t i = 0; i < table->column_count; i++)
		if (strcasestr(cell_format(table->cell(table, row, i, &arena), &arena),
			       order->filter))
			return true;
	return false;
}

static void examine(struct row_order *order, size_t row)
{
	struct ordered_row entry = { .row = row };

	if (order->filter && !matches(order, row))
		return;
	if (order->sorted)
		entry.key = order->table->cell(order->table, row, order->column, &order->keys);
	ARRAY_PUSH(&order->rows, entry);
}

static bool goes_first(const struct row_order *order, struct cell later, struct cell earlier)
{
	int comparison = cell_compare(later, earlier);

	return order->descending ? comparison > 0 : comparison < 0;
}

/* One pass of a merge sort, which unlike qsort() can pause, and keeps ties in their rank. */
static void merge_runs(struct row_order *order)
{
	size_t count = order->rows.count;
	const struct ordered_row *from = order->rows.items;
	struct ordered_row *to = xreallocarray(NULL, count, sizeof(*to));

	for (size_t start = 0; start < count; start += 2 * order->run) {
		size_t middle = MIN(start + order->run, count),
		       end = MIN(middle + order->run, count);

		for (size_t at = start, left = start, right = middle; at < end; at++) {
			bool from_right =
				left == middle ||
				(right < end && goes_first(order, from[right].key, from[left].key));

			to[at] = from[from_right ? right++ : left++];
		}
	}
	free(order->rows.items);
	order->rows.items = to;
	order->rows.capacity = count;
	order->run *= 2;
}

void row_order_restart(struct row_order *order)
{
	order->rows.count = order->examined = 0;
	order->run = 1;
	arena_fini(&order->keys);
}

bool row_order_is_done(const struct row_order *order)
{
	return is_natural(order) || (order->examined == order->table->row_count &&
				     (!order->sorted || order->run >= order->rows.count));
}

void row_order_work(struct row_order *order)
{
	uint64_t deadline = stopwatch_ms() + SLICE_MS;

	while (!row_order_is_done(order) && stopwatch_ms() < deadline) {
		if (order->examined < order->table->row_count)
			examine(order, order->examined++);
		else
			merge_runs(order);
	}
}

size_t row_order_count(const struct row_order *order)
{
	return is_natural(order) ? order->table->row_count : order->rows.count;
}

size_t row_order_at(const struct row_order *order, size_t position)
{
	return is_natural(order) ? position : order->rows.items[position].row;
}

void row_order_fini(struct row_order *order)
{
	free(order->filter);
	ARRAY_FREE(&order->rows);
	arena_fini(&order->keys);
}
