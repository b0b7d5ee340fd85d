// SPDX-License-Identifier: GPL-2.0-only
#include "ui/c2c/pareto_text.h"

#include <assert.h>
#include <inttypes.h>
#include <stdio.h>

#include "ui/format/escape.h"
#include "util/base/buffer.h"
#include "util/base/id_set.h"
#include "util/base/scoped.h"
#include "util/view/pareto.h"

/* Columns as perf c2c sets them: two lines of titles, a line of dots, two spaces between. */

/* What a cell is drawn from. @row is NULL in the table of lines. */
struct grid_place {
	const struct pareto_line *line;
	const struct pareto_row *row;
	size_t index; /* of the line */
	const void *style;
};

struct grid_column {
	const char *above; /* NULL where the title to the left spans this column too */
	const char *title;
	int width;
	/* Appends raw text. @argument is the column's own. */
	void (*draw)(struct buffer *text, const struct grid_place *place, int argument);
	int argument;
	bool left_aligned; /* its cells, not its titles */
};

enum {
	GRID_MAX_COLUMNS = 32
};

struct grid {
	struct grid_column columns[GRID_MAX_COLUMNS];
	size_t count;
};

#define GRID_ADD(grid, columns) grid_add((grid), (columns), COUNT_OF(columns))

static void grid_add(struct grid *grid, const struct grid_column *columns, size_t count)
{
	assert(grid->count + count <= GRID_MAX_COLUMNS);
	memcpy(grid->columns + grid->count, columns, count * sizeof(*columns));
	grid->count += count;
}

static const char *draw_cell(const struct grid_column *column, const struct grid_place *place,
			     struct buffer *safe)
{
	SCOPED(buffer) raw = { 0 };

	column->draw(&raw, place, column->argument);
	safe->size = 0;
	escape_terminal(safe, buffer_text(&raw));
	return buffer_text(safe);
}

/* Widens the columns from @first on to hold this place's cells. */
static void grid_fit(struct grid *grid, size_t first, const struct grid_place *place)
{
	SCOPED(buffer) text = { 0 };

	/* The last column runs on instead. */
	for (struct grid_column *column = grid->columns + first;
	     column + 1 < grid->columns + grid->count; column++) {
		draw_cell(column, place, &text);
		column->width = MAX(column->width, (int)text.size);
	}
}

static void grid_print_titles(const struct grid *grid, FILE *out)
{
	const struct grid_column *end = grid->columns + grid->count, *column;

	fputs("#\n#", out);
	for (column = grid->columns; column < end; column++) {
		int width = column->width;

		for (const struct grid_column *next = column + 1; next < end && !next->above;
		     next++)
			width += 2 + next->width;
		if (column->above)
			fprintf(out, "%s%*s", column == grid->columns ? " " : "  ", width,
				column->above);
	}
	fputs("\n#", out);
	for (column = grid->columns; column < end; column++)
		fprintf(out, "%s%*s", column == grid->columns ? " " : "  ", column->width,
			column->title);
	fputs("\n#", out);
	for (column = grid->columns; column < end; column++) {
		fputs(column == grid->columns ? " " : "  ", out);
		for (int i = 0; i < column->width; i++)
			fputc('.', out);
	}
	fputs("\n#\n", out);
}

static void grid_print_row(const struct grid *grid, const struct grid_place *place, FILE *out)
{
	SCOPED(buffer) text = { 0 };

	for (const struct grid_column *column = grid->columns; column < grid->columns + grid->count;
	     column++)
		fprintf(out, "  %*s", column->left_aligned ? -column->width : column->width,
			draw_cell(column, place, &text));
	fputc('\n', out);
}

/* Cells that both tables have: of the row if there is one, else of the line. */
static void grid_draw_count(struct buffer *text, const struct grid_place *place, int counter)
{
	buffer_printf(text, "%" PRIu64,
		      counts_get(place->row ? &place->row->counts : &place->line->finding->counts,
				 counter));
}

static const struct physical_place *physical_place_of(const struct grid_place *place)
{
	return place->row ? &place->row->place : &place->line->place;
}

static void grid_draw_data_nodes(struct buffer *text, const struct grid_place *place,
				 int unused UNUSED)
{
	const struct id_list *nodes = &physical_place_of(place)->nodes;

	id_list_format(text, nodes->ids, nodes->count);
	if (!nodes->count)
		buffer_add_text(text, "N/A");
}

static void grid_draw_physical_lines(struct buffer *text, const struct grid_place *place,
				     int unused UNUSED)
{
	buffer_printf(text, "%" PRIu64, physical_place_of(place)->line_count);
}

static void grid_draw_index(struct buffer *text, const struct grid_place *place, int unused UNUSED)
{
	if (!place->row)
		buffer_printf(text, "%zu", place->index);
}

static void grid_draw_address(struct buffer *text, const struct grid_place *place,
			      int unused UNUSED)
{
	buffer_printf(text, "0x%" PRIx64,
		      place->row ? place->row->offset : place->line->finding->address);
}

struct total {
	const char *label;
	uint64_t count;
	const uint64_t *whole; /* if set, the count is shown as a share of it */
};

static void print_heading(const char *title, FILE *out)
{
	static const char rule[] = "=================================================";

	fprintf(out, "%s\n%-*s\n%s\n", rule, (int)sizeof(rule) - 1, title, rule);
}

static void print_totals(const struct total *totals, size_t count, FILE *out)
{
	for (const struct total *total = totals; total < totals + count; total++) {
		fprintf(out, "  %-34s: ", total->label);
		if (total->whole)
			fprintf(out, "%10.1f%%\n",
				*total->whole ? 100.0 * total->count / *total->whole : 0);
		else
			fprintf(out, "%10" PRIu64 "\n", total->count);
	}
	fputc('\n', out);
}

#define SUM(counter) counts_get(counts, COUNTER_##counter)
#define CLASS(class) counts->classes[CLASS_##class]

static void print_trace_totals(const struct access_counts *counts, FILE *out)
{
	const uint64_t misses = SUM(LLC_MISS);
	const struct total totals[] = {
		{ "Total records", SUM(SAMPLES) },
		{ "Locked Load/Store Operations", SUM(LOCKED) },
		{ "Load Operations", SUM(LOADS) },
		{ "Loads - uncacheable", CLASS(LOAD_UNCACHED) },
		{ "Loads - IO", CLASS(LOAD_IO) },
		{ "Loads - Miss", CLASS(LOAD_MISS) },
		{ "Loads - no mapping", CLASS(LOAD_NO_ADDRESS) },
		{ "Load Fill Buffer Hit", SUM(FILL_BUFFER) },
		{ "Load L1D hit", SUM(L1_HIT) },
		{ "Load L2D hit", SUM(L2_HIT) },
		{ "Load LLC hit", SUM(LLC_HIT) + SUM(LCL_HITM) },
		{ "Load Local HITM", SUM(LCL_HITM) },
		{ "Load Remote HITM", SUM(RMT_HITM) },
		{ "Load Remote HIT", SUM(RMT_HIT) },
		{ "Load Local DRAM", SUM(LCL_DRAM) },
		{ "Load Remote DRAM", SUM(RMT_DRAM) },
		{ "Load MESI State Exclusive",
		  SUM(LCL_DRAM) + SUM(RMT_DRAM) - counts->dram_shared },
		{ "Load MESI State Shared", counts->dram_shared },
		{ "Load LLC Misses", misses },
		{ "Load access blocked by data", counts->blocked_data },
		{ "Load access blocked by address", counts->blocked_address },
		{ "Load HIT Local Peer", SUM(LCL_PEER) },
		{ "Load HIT Remote Peer", SUM(RMT_PEER) },
		{ "LLC Misses to Local DRAM", SUM(LCL_DRAM), &misses },
		{ "LLC Misses to Remote DRAM", SUM(RMT_DRAM), &misses },
		{ "LLC Misses to Remote cache (HIT)", SUM(RMT_HIT), &misses },
		{ "LLC Misses to Remote cache (HITM)", SUM(RMT_HITM), &misses },
		{ "Store Operations", SUM(STORES) },
		{ "Store - uncacheable", CLASS(STORE_UNCACHED) },
		{ "Store - no mapping", CLASS(STORE_NO_ADDRESS) },
		{ "Store L1D Hit", SUM(STORE_L1_HIT) },
		{ "Store L1D Miss", SUM(STORE_L1_MISS) },
		{ "Store No available memory level", SUM(STORE_UNKNOWN) },
		{ "No Page Map Rejects", counts->unmapped },
		{ "Unable to parse data source", CLASS(NO_ACCESS) },
	};

	print_heading("            Trace Event Information", out);
	print_totals(totals, COUNT_OF(totals), out);
}

static void print_shared_totals(const struct access_counts *counts, uint64_t line_count, FILE *out)
{
	const struct total totals[] = {
		{ "Total Shared Cache Lines", line_count },
		{ "Load HITs on shared lines", SUM(LOADS) },
		{ "Fill Buffer Hits on shared lines", SUM(FILL_BUFFER) },
		{ "L1D hits on shared lines", SUM(L1_HIT) },
		{ "L2D hits on shared lines", SUM(L2_HIT) },
		{ "LLC hits on shared lines", SUM(LLC_HIT) + SUM(LCL_HITM) },
		{ "Load hits on peer cache or nodes", SUM(PEER) },
		{ "Locked Access on shared lines", SUM(LOCKED) },
		{ "Blocked Access on shared lines",
		  counts->blocked_data + counts->blocked_address },
		{ "Store HITs on shared lines", SUM(STORES) },
		{ "Store L1D hits on shared lines", SUM(STORE_L1_HIT) },
		{ "Store No available memory level", SUM(STORE_UNKNOWN) },
		{ "Total Merged records", SUM(HITM) + SUM(STORES) },
	};

	print_heading("    Global Shared Cache Line Event Information", out);
	print_totals(totals, COUNT_OF(totals), out);
}

static void print_details(const struct pareto *pareto, FILE *out)
{
	static const char *const displays[] = {
		[DISPLAY_HITM] = "Total HITMs",
		[DISPLAY_LOCAL_HITM] = "Local HITMs",
		[DISPLAY_REMOTE_HITM] = "Remote HITMs",
		[DISPLAY_PEER] = "Peer Snoop",
	};

	print_heading("                 c2c details", out);
	for (size_t i = 0; i < pareto->event_count; i++) {
		SCOPED(buffer) name = { 0 };

		escape_terminal(&name, pareto->events[i]);
		fprintf(out, "  %-34s: %s\n", i ? "" : "Events", buffer_text(&name));
	}
	fprintf(out, "  %-34s: %s\n", "Cachelines sort on",
		pareto->by_cycles ? "Cycles" : displays[pareto->display]);
	fprintf(out, "  %-34s: offset", "Cacheline data grouping");
	for (unsigned bit = 0; bit < COALESCE_KEY_COUNT; bit++)
		if (pareto->coalesce >> bit & 1)
			fprintf(out, ",%s", coalesce_key_names[bit]);
	fputc('\n', out);
}

void pareto_print_totals(const struct pareto *pareto, FILE *out)
{
	print_trace_totals(&pareto->totals, out);
	print_shared_totals(&pareto->shared, pareto->shared_line_count, out);
	print_details(pareto, out);
}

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
	print_heading("           Shared Data Cache Line Table", out);
	grid_print_titles(&grid, out);
	for (size_t i = 0; i < pareto->line_count; i++)
		grid_print_row(&grid, &(struct grid_place){ .line = &pareto->lines[i], .index = i },
			       out);
}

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

static void draw_row_share(struct buffer *text, const struct grid_place *place, int counter)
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
} hitm_row_columns = {
	{ { "----- HITM -----", "RmtHitm", 7, draw_row_share, COUNTER_RMT_HITM }, { NULL, "LclHitm", 7, draw_row_share, COUNTER_LCL_HITM } },
	{ { "---------- cycles ----------", "rmt hitm", 8, draw_mean, REMOTE_HITMS }, { NULL, "lcl hitm", 8, draw_mean, LOCAL_HITMS } },
	"Node{cpus %hitms %stores}",
}, peer_row_columns = {
	{ { "-- Peer Snoop --", "Rmt", 7, draw_row_share, COUNTER_RMT_PEER }, { NULL, "Lcl", 7, draw_row_share, COUNTER_LCL_PEER } },
	{ { "---------- cycles ----------", "rmt peer", 8, draw_mean, REMOTE_PEERS }, { NULL, "lcl peer", 8, draw_mean, LOCAL_PEERS } },
	"Node{cpus %peers %stores}",
};

static const struct grid_column store_and_offset_columns[] = {
	{ "------- Store Refs ------", "L1 Hit", 7, draw_row_share, COUNTER_STORE_L1_HIT },
	{ NULL, "L1 Miss", 7, draw_row_share, COUNTER_STORE_L1_MISS },
	{ NULL, "N/A", 7, draw_row_share, COUNTER_STORE_UNKNOWN },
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
		pareto->display == DISPLAY_PEER ? &peer_row_columns : &hitm_row_columns;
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
	print_heading("      Shared Cache Line Distribution Pareto", out);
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
