// SPDX-License-Identifier: GPL-2.0-only
#include "ui/c2c/counter_table.h"

const struct counter_column counter_columns[] = {
	{ { "samples", "Samples", "Total" }, COUNTER_SAMPLES },
	{ { "loads", "Loads", "Total" }, COUNTER_LOADS },
	{ { "stores", "Stores", "Total" }, COUNTER_STORES },
	{ { "locked", "Locked", "Total" }, COUNTER_LOCKED },
	{ { "lcl_hitm", "Local", "Load HITM" }, COUNTER_LCL_HITM },
	{ { "rmt_hitm", "Remote", "Load HITM" }, COUNTER_RMT_HITM },
	{ { "lcl_peer", "Local", "Load Peer" }, COUNTER_LCL_PEER },
	{ { "rmt_peer", "Remote", "Load Peer" }, COUNTER_RMT_PEER },
	{ { "store_l1_hit", "L1Hit", "Stores" }, COUNTER_STORE_L1_HIT },
	{ { "store_l1_miss", "L1Miss", "Stores" }, COUNTER_STORE_L1_MISS },
	{ { "store_unknown", "N/A", "Stores" }, COUNTER_STORE_UNKNOWN },
	{ { "fill_buffer", "FB", "Core Load Hit" }, COUNTER_FILL_BUFFER },
	{ { "l1_hit", "L1", "Core Load Hit" }, COUNTER_L1_HIT },
	{ { "l2_hit", "L2", "Core Load Hit" }, COUNTER_L2_HIT },
	{ { "llc_hit", "Local", "LLC Load Hit" }, COUNTER_LLC_HIT },
	{ { "rmt_hit", "Remote", "LLC Load Hit" }, COUNTER_RMT_HIT },
	{ { "lcl_dram", "Local", "Load DRAM" }, COUNTER_LCL_DRAM },
	{ { "rmt_dram", "Remote", "Load DRAM" }, COUNTER_RMT_DRAM },
	{ { 0 } },
};

static const struct column leading[] = {
	{ "rank", "#" },
	{ "address", "Address" },
	{ "contended", "Snooped" },
};

static struct cell counter_cell(const struct table *table, size_t row, size_t column,
				struct arena *arena UNUSED)
{
	const struct line_summary *line = &((const struct findings *)table->context)->lines[row];

	if (column < 2)
		return column ? cell_hex(line->address) : cell_count(row + 1);
	if (column < COUNT_OF(leading))
		return cell_count(counts_get(&line->counts, COUNTER_CONTENDED));
	return cell_count(
		counts_get(&line->counts, counter_columns[column - COUNT_OF(leading)].counter));
}

struct table counter_table(const struct findings *findings, struct arena *arena)
{
	size_t count = COUNT_OF(leading) + COUNT_OF(counter_columns) - 1;
	struct column *columns = ARENA_NEW(arena, struct column, count);

	for (size_t i = 0; i < count; i++)
		columns[i] = i < COUNT_OF(leading) ? leading[i] :
						     counter_columns[i - COUNT_OF(leading)].column;
	return (struct table){ "counters",	     "Counters",   columns, count,
			       findings->line_count, counter_cell, findings };
}
