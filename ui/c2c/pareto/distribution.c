// SPDX-License-Identifier: GPL-2.0-only
#include <inttypes.h>

#include "ui/c2c/pareto/grid.h"
#include "ui/c2c/pareto/pareto_text.h"
#include "util/base/id_set.h"

enum {
	SYMBOL_WIDTH = 30
};

/* Sets of classes, for the mean latencies. */
enum {
	REMOTE_HITMS = 1 << CLASS_LOAD_REMOTE_HITM,
	LOCAL_HITMS = 1 << CLASS_LOAD_LOCAL_HITM,
	REMOTE_PEERS = 1 << CLASS_LOAD_REMOTE_PEER,
	LOCAL_PEERS = 1 << CLASS_LOAD_PEER_L2 | 1 << CLASS_LOAD_PEER_LLC,
	OTHER_LOADS = (1 << CLASS_LOAD_LOCAL_HITM) - 1,
};

static void draw_share(struct buffer *text, const struct grid_place *place, int counter)
{
	uint64_t whole = counts_get(&place->line->finding->counts, counter);

	if (place->row)
		buffer_printf(text, "%.2f%%",
			      whole ? 100.0 * counts_get(&place->row->counts, counter) / whole : 0);
	else
		grid_draw_count(text, place, counter);
}

static void draw_mean(struct buffer *text, const struct grid_place *place, int classes)
{
	double sum = 0, count = 0;

	for (int class = 0; class < CLASS_COUNT; class ++) {
		if (classes >> class & 1) {
			sum += place->row->latencies[class];
			count += place->row->counts.classes[class];
		}
	}
	buffer_printf(text, "%.0f", count ? sum / count : 0);
}

static void draw_pid(struct buffer *text, const struct grid_place *place, int unused UNUSED)
{
	buffer_printf(text, "%d", place->row->pid);
}

static void draw_thread(struct buffer *text, const struct grid_place *place, int unused UNUSED)
{
	const struct pareto_row *row = place->row;

	if (row->comm)
		buffer_printf(text, "%7d:%s", row->tid, row->comm);
	else
		buffer_printf(text, "%7d::%d", row->tid, row->tid);
}

static void draw_ip(struct buffer *text, const struct grid_place *place, int unused UNUSED)
{
	buffer_printf(text, "0x%" PRIx64, place->row->ip);
}

static void draw_cpu_count(struct buffer *text, const struct grid_place *place, int unused UNUSED)
{
	buffer_printf(text, "%zu", place->row->cpu_count);
}

static void draw_symbol(struct buffer *text, const struct grid_place *place, int unused UNUSED)
{
	const struct pareto_style *style = place->style;

	buffer_add_text(text, place->row->in_kernel ? "[k] " : "[.] ");
	if (place->row->symbol)
		buffer_add_text(text, place->row->symbol);
	else
		buffer_printf(text, "0x%016" PRIx64, place->row->ip);
	if (style->full_symbols || text->size <= SYMBOL_WIDTH)
		return;
	/* Not in the middle of a UTF-8 character. */
	for (text->size = SYMBOL_WIDTH; (text->bytes[text->size] & 0xc0) == 0x80;)
		text->size--;
}

static void draw_module(struct buffer *text, const struct grid_place *place, int unused UNUSED)
{
	buffer_add_text(text, place->row->module);
}

static void draw_srcline(struct buffer *text, const struct grid_place *place, int unused UNUSED)
{
	buffer_add_text(text, place->row->srcline ? place->row->srcline : "??:0");
}

static void draw_node_share(struct buffer *text, uint64_t part, uint64_t whole)
{
	if (whole)
		buffer_printf(text, " %5.1f%%", 100.0 * part / whole);
	else
		buffer_printf(text, " %6s", "n/a");
}

static void draw_nodes(struct buffer *text, const struct grid_place *place, int detail)
{
	const struct pareto_row *row = place->row;

	for (const struct pareto_node *node = row->nodes; node < row->nodes + row->node_count;
	     node++) {
		buffer_printf(text, "%s%2d%s", node == row->nodes ? "" : " ", node->node,
			      detail ? "{" : "");
		if (detail == 1) {
			buffer_printf(text, "%2zu", node->cpus.count);
			draw_node_share(text, node->metric, row->metric);
			draw_node_share(text, node->stores,
					counts_get(&row->counts, COUNTER_STORES));
		} else if (detail) {
			id_list_format(text, node->cpus.ids, node->cpus.count);
		}
		buffer_add_text(text, detail ? "}" : "");
	}
}

static const struct grid_column index_column = { "", "Num", 5, grid_draw_index };

static const struct display_columns {
	struct grid_column shares[2], means[2];
	const char *node_title;
} hitm_columns = {
	{ { "----- HITM -----", "RmtHitm", 7, draw_share, COUNTER_RMT_HITM }, { NULL, "LclHitm", 7, draw_share, COUNTER_LCL_HITM } },
	{ { "---------- cycles ----------", "rmt hitm", 8, draw_mean, REMOTE_HITMS }, { NULL, "lcl hitm", 8, draw_mean, LOCAL_HITMS } },
	"Node{cpus %hitms %stores}",
}, peer_columns = {
	{ { "-- Peer Snoop --", "Rmt", 7, draw_share, COUNTER_RMT_PEER }, { NULL, "Lcl", 7, draw_share, COUNTER_LCL_PEER } },
	{ { "---------- cycles ----------", "rmt peer", 8, draw_mean, REMOTE_PEERS }, { NULL, "lcl peer", 8, draw_mean, LOCAL_PEERS } },
	"Node{cpus %peers %stores}",
};

static const struct grid_column store_and_offset_columns[] = {
	{ "------- Store Refs ------", "L1 Hit", 7, draw_share, COUNTER_STORE_L1_HIT },
	{ NULL, "L1 Miss", 7, draw_share, COUNTER_STORE_L1_MISS },
	{ NULL, "N/A", 7, draw_share, COUNTER_STORE_UNKNOWN },
	{ "--------- Data address ---------", "Offset", 18, grid_draw_address },
};

static const struct grid_column physical_columns[] = {
	{ NULL, "Node", 4, grid_draw_data_nodes },
	{ NULL, "PA cnt", 6, grid_draw_physical_lines },
};

/* In the order of enum coalesce_key. */
static const struct grid_column key_columns[] = {
	{ "", "Pid", 7, draw_pid },
	{ "", "Tid", 11, draw_thread, .left_aligned = true },
	{ "", "Code address", 18, draw_ip },
};

static const struct grid_column count_columns[] = {
	{ NULL, "load", 8, draw_mean, OTHER_LOADS },
	{ "Total", "records", 7, grid_draw_count, COUNTER_SAMPLES },
	{ "cpu", "cnt", 8, draw_cpu_count },
};

static const struct grid_column symbol_column = { "", "Symbol", 6, draw_symbol,
						  .left_aligned = true };
static const struct grid_column module_column = { "Shared", "Object", 6, draw_module,
						  .left_aligned = true };
static const struct grid_column srcline_column = { "", "Source:Line", 11, draw_srcline,
						   .left_aligned = true };

static void add_row_columns(struct grid *grid, const struct pareto *pareto,
			    const struct display_columns *display, const struct pareto_style *style)
{
	const char *node_titles[] = { "Node", display->node_title, "Node{cpu list}" };
	int detail = MIN(style->node_detail, 2);
	bool by_code = pareto->coalesce & COALESCE_IADDR;

	GRID_ADD(grid, physical_columns);
	for (size_t bit = 0; bit < COUNT_OF(key_columns); bit++)
		grid_add(grid, &key_columns[bit], pareto->coalesce >> bit & 1);
	GRID_ADD(grid, display->means);
	GRID_ADD(grid, count_columns);
	grid_add(grid, &symbol_column, by_code);
	grid_add(grid, &module_column, by_code || (pareto->coalesce & COALESCE_DSO));
	grid_add(grid, &srcline_column, by_code && !style->no_source);
	grid_add(grid, &(struct grid_column){ "", node_titles[detail], 4, draw_nodes, detail }, 1);
}

void pareto_print_distribution(const struct pareto *pareto, const struct pareto_style *style,
			       FILE *out)
{
	static const char rule[] =
		"  ----------------------------------------------------------------------\n";
	const struct display_columns *display =
		pareto->display == DISPLAY_PEER ? &peer_columns : &hitm_columns;
	struct grid heading = { 0 };

	grid_add(&heading, &index_column, 1);
	GRID_ADD(&heading, display->shares);
	GRID_ADD(&heading, store_and_offset_columns);
	struct grid grid = heading;

	add_row_columns(&grid, pareto, display, style);
	for (const struct pareto_line *line = pareto->lines;
	     line < pareto->lines + pareto->line_count; line++)
		for (size_t i = 0; i < line->row_count; i++)
			grid_fit(&grid, heading.count,
				 &(struct grid_place){ line, &line->rows[i], .style = style });
	fputc('\n', out);
	pareto_print_heading("      Shared Cache Line Distribution Pareto", out);
	if (pareto->line_count)
		grid_print_titles(&grid, out);
	for (const struct pareto_line *line = pareto->lines;
	     line < pareto->lines + pareto->line_count; line++) {
		fputs(rule, out);
		grid_print_row(&heading,
			       &(struct grid_place){ line, .index = line - pareto->lines }, out);
		fputs(rule, out);
		for (size_t i = 0; i < line->row_count; i++)
			grid_print_row(&grid,
				       &(struct grid_place){ line, &line->rows[i], .style = style },
				       out);
		fputc('\n', out);
	}
}
