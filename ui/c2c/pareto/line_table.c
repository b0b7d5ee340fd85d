// SPDX-License-Identifier: GPL-2.0-only
#include "ui/c2c/pareto/grid.h"
#include "ui/c2c/pareto/pareto_text.h"

static void draw_share(struct buffer *text, const struct grid_place *place, int unused UNUSED)
{
	buffer_printf(text, "%.2f%%", 100 * place->line->share);
}

static const struct grid_column address_columns[] = {
	{ "", "Index", 5, grid_draw_index },
	{ "----------- Cacheline ----------", "Address", 18, grid_draw_address },
	{ NULL, "Node", 4, grid_draw_data_nodes },
	{ NULL, "PA cnt", 6, grid_draw_physical_lines },
};

static const struct grid_column share_columns[] = {
	[DISPLAY_HITM] = { "Tot", "Hitm", 7, draw_share },
	[DISPLAY_LOCAL_HITM] = { "Lcl", "Hitm", 7, draw_share },
	[DISPLAY_REMOTE_HITM] = { "Rmt", "Hitm", 7, draw_share },
	[DISPLAY_PEER] = { "Peer", "Snoop", 7, draw_share },
};

static const struct grid_column cycle_share_column = { "Tot", "Cycles", 7, draw_share };

static const struct grid_column hitm_columns[] = {
	{ "------- Load Hitm -------", "Total", 7, grid_draw_count, COUNTER_HITM },
	{ NULL, "LclHitm", 7, grid_draw_count, COUNTER_LCL_HITM },
	{ NULL, "RmtHitm", 7, grid_draw_count, COUNTER_RMT_HITM },
};

static const struct grid_column peer_columns[] = {
	{ "------- Load Peer -------", "Total", 7, grid_draw_count, COUNTER_PEER },
	{ NULL, "Local", 7, grid_draw_count, COUNTER_LCL_PEER },
	{ NULL, "Remote", 7, grid_draw_count, COUNTER_RMT_PEER },
};

static const struct grid_column counter_columns[] = {
	{ "Total", "records", 7, grid_draw_count, COUNTER_SAMPLES },
	{ "Total", "Loads", 7, grid_draw_count, COUNTER_LOADS },
	{ "Total", "Stores", 7, grid_draw_count, COUNTER_STORES },
	{ "--------- Stores --------", "L1Hit", 7, grid_draw_count, COUNTER_STORE_L1_HIT },
	{ NULL, "L1Miss", 7, grid_draw_count, COUNTER_STORE_L1_MISS },
	{ NULL, "N/A", 7, grid_draw_count, COUNTER_STORE_UNKNOWN },
	{ "----- Core Load Hit -----", "FB", 7, grid_draw_count, COUNTER_FILL_BUFFER },
	{ NULL, "L1", 7, grid_draw_count, COUNTER_L1_HIT },
	{ NULL, "L2", 7, grid_draw_count, COUNTER_L2_HIT },
	{ "- LLC Load Hit --", "LclHit", 8, grid_draw_count, COUNTER_LLC_HIT },
	{ NULL, "LclHitm", 7, grid_draw_count, COUNTER_LCL_HITM },
	{ "- RMT Load Hit --", "RmtHit", 8, grid_draw_count, COUNTER_RMT_HIT },
	{ NULL, "RmtHitm", 7, grid_draw_count, COUNTER_RMT_HITM },
	{ "--- Load Dram ----", "Lcl", 8, grid_draw_count, COUNTER_LCL_DRAM },
	{ NULL, "Rmt", 8, grid_draw_count, COUNTER_RMT_DRAM },
};

void pareto_print_line_table(const struct pareto *pareto, FILE *out)
{
	struct grid grid = { 0 };

	GRID_ADD(&grid, address_columns);
	grid_add(&grid, pareto->by_cycles ? &cycle_share_column : &share_columns[pareto->display],
		 1);
	grid_add(&grid, pareto->display == DISPLAY_PEER ? peer_columns : hitm_columns,
		 COUNT_OF(hitm_columns));
	GRID_ADD(&grid, counter_columns);
	fputc('\n', out);
	pareto_print_heading("           Shared Data Cache Line Table", out);
	grid_print_titles(&grid, out);
	for (size_t i = 0; i < pareto->line_count; i++)
		grid_print_row(&grid, &(struct grid_place){ .line = &pareto->lines[i], .index = i },
			       out);
}
