// SPDX-License-Identifier: GPL-2.0-only
/*
 * A report is built in three steps. tally.c scans once and sums the samples by key; ranking.c turns
 * the sums into sorted rows, which may lie in a temporary file; and this file presents those as
 * tables whose cells are worked out when a renderer asks for them.
 */
#include "util/analysis/mem/report.h"

#include "util/analysis/callers/caller_tree.h"
#include "util/analysis/spill/word_sort.h"
#include "util/base/scoped.h"

enum {
	MAIN_KEYS = 3 /* a narrow screen may leave out the keys after these */
};

/* ---- Each event's rows as a table. */

bool mem_table_seek(struct mem_table *table, size_t row)
{
	struct mem_report *report = table->report;
	const struct mem_layout *layout = report->request.layout;
	const uint64_t *words = NULL;

	if (table->piece)
		words = table->piece + row * mem_layout_row_words(layout);
	else if (!report->failed)
		words = sorted_rows_at(&report->events[table->event].rows, row, &report->failure);
	if (!words) {
		report->failed = true;
		return false;
	}
	table->row = row;
	table->key = words + layout->order.count;
	table->sums = table->key + layout->key_words;
	table->site_rank = mem_key_site(table->key);
	return true;
}

static inline struct cell key_cell(const struct mem_table *table, const struct mem_column *column,
				   struct arena *arena)
{
	const struct mem_report *report = table->report;
	const struct mem_key *key = column->field.key;
	struct mem_value value = { .samples = table->sums[SUM_SAMPLES] };

	if (key->label)
		value.label =
			&mem_sites_label(&report->sites, table->site_rank, column->slot)->label;
	if (key->number)
		value.number = mem_layout_number(report->request.layout, table->key, key->number);
	return mem_key_cell(key, report->request.names, &value, arena);
}

static inline struct cell current_cell(const struct mem_table *table, size_t position,
				       struct arena *arena)
{
	const struct mem_column *column = &table->report->request.layout->columns.items[position];

	return column->field.key ? key_cell(table, column, arena) :
				   mem_measure_cell(column, table->sums, table->base_cost);
}

static struct cell table_cell(const struct table *shown, size_t row, size_t position,
			      struct arena *arena)
{
	struct mem_table *table = (struct mem_table *)shown->context;

	if (row != table->row && !mem_table_seek(table, row))
		return cell_text(NULL);
	return current_cell(table, position, arena);
}

/* Neighbouring rows mostly have the same sums, and differ in an address, a latency or a label. */
static uint64_t changed_columns(const struct mem_table *table, const uint64_t *key_above)
{
	const struct mem_sites *sites = &table->report->sites;
	const struct mem_layout *layout = sites->layout;
	uint64_t changed = 0;

	if (word_compare(key_above + layout->key_words, table->sums,
			 layout->sum_words + layout->percents.count))
		return ALL_COLUMNS;
	ARRAY_FOR_EACH(bits, &layout->numbered)
		changed |= bits->column &
			   -(uint64_t) !!((key_above[bits->word] ^ table->key[bits->word]) &
					  bits->mask);
	if (mem_key_site(key_above) == table->site_rank)
		return changed;
	const uint32_t *above = mem_sites_words(sites, mem_key_site(key_above)) + 1;
	const uint32_t *own = mem_sites_words(sites, table->site_rank) + 1;

	for (size_t slot = 0; slot < layout->labelled.count; slot++)
		changed |=
			layout->column_of_slot.items[slot] & -(uint64_t)(above[slot] != own[slot]);
	return changed;
}

static uint64_t read_row(const struct table *shown, size_t row, bool follows, struct cell *cells,
			 struct arena *arena)
{
	struct mem_table *table = (struct mem_table *)shown->context;
	const struct mem_layout *layout = table->report->request.layout;

	if (!mem_table_seek(table, row)) {
		memset(cells, 0, shown->column_count * sizeof(*cells));
		return ALL_COLUMNS;
	}
	/* Within a window, the row before lies just before. */
	uint64_t changed =
		follows && row % MEM_WINDOW_ROWS ?
			changed_columns(table, table->key - mem_layout_row_words(layout)) :
			ALL_COLUMNS;

	for (size_t i = 0; (i = next_column(changed, i)) < shown->column_count; i++)
		cells[i] = current_cell(table, i, arena);
	return changed;
}

struct piece_reading {
	const struct table *whole;
	const struct table_sink *sink;
};

static void take_piece(void *context, unsigned worker, const uint64_t *records, size_t count)
{
	const struct piece_reading *reading = context;
	struct mem_table rows = *(const struct mem_table *)reading->whole->context;
	struct table piece = *reading->whole;

	rows.piece = records;
	piece.context = &rows;
	piece.row_count = count;
	reading->sink->take(reading->sink->context, worker, &piece);
}

static bool finish_piece(void *context, unsigned worker)
{
	const struct table_sink *sink = ((const struct piece_reading *)context)->sink;

	return sink->finish(sink->context, worker);
}

static void read_in_pieces(const struct table *shown, const struct table_sink *sink)
{
	struct mem_table *table = (struct mem_table *)shown->context;
	struct mem_report *report = table->report;
	const struct workers *all = &report->request.names->recording->workers;
	struct workers readers = { MIN(all->count, MEM_READERS_MAX), .notes = all->notes };
	struct piece_taker taker = { take_piece, finish_piece,
				     &(struct piece_reading){ shown, sink } };

	table->row = SIZE_MAX;
	report->failed = report->failed ||
			 !sorted_rows_stream(&report->events[table->event].rows, shown->row_count,
					     &readers, &taker, &report->failure);
}

static struct column describe_column(const struct mem_names *names, const struct mem_column *column)
{
	const struct mem_key *key = column->field.key;
	const struct mem_measure *measure = column->field.measure;

	if (key)
		return (struct column){ key->name, mem_key_title(key, names->recording),
					.left_aligned = names->perf_style || !key->numeric };
	if (!measure->parts)
		return (struct column){ measure->name, measure->title,
					.bar = measure->form == FORM_OVERHEAD &&
					       !measure->part_of };
	return (struct column){ measure->parts[column->part].name,
				measure->parts[column->part].title, measure->title };
}

static const struct column *describe_columns(struct mem_report *report)
{
	const struct mem_layout *layout = report->request.layout;
	struct column *columns = ARENA_NEW(&report->arena, struct column, layout->columns.count);

	for (size_t i = 0, keys = 0; i < layout->columns.count; i++) {
		columns[i] = describe_column(report->request.names, &layout->columns.items[i]);
		columns[i].optional = layout->columns.items[i].field.key && ++keys > MAIN_KEYS;
	}
	return columns;
}

static const char *longest_text(const struct mem_sites *sites, size_t event, size_t slot)
{
	const char *longest = "";
	size_t most = 0;

	for (size_t rank = 0; rank < sites->sites.count; rank++) {
		struct cell cell = mem_sites_label(sites, rank, slot)->label.cell;

		if (mem_sites_event(sites, rank) == event && cell.type == CELL_TEXT &&
		    strlen(cell.text) > most) {
			longest = cell.text;
			most = strlen(longest);
		}
	}
	return longest;
}

static const char *const *longest_texts(struct mem_report *report, size_t event)
{
	const struct mem_layout *layout = report->request.layout;
	const char **texts = ARENA_NEW(&report->arena, const char *, layout->columns.count);

	for (size_t i = 0; i < layout->columns.count; i++) {
		const struct mem_column *column = &layout->columns.items[i];

		if (column->field.key && column->field.key->label)
			texts[i] = longest_text(&report->sites, event, column->slot);
	}
	return texts;
}

static void fill_section(struct mem_section *section, struct mem_table *table,
			 const struct mem_event_totals *totals)
{
	struct mem_report *report = table->report;
	const struct mem_request *request = &report->request;
	const struct mem_event_rows *rows = &report->events[table->event];

	section->table = (struct table){
		.key = "rows",
		.title = request->names->recording->events.list.items[table->event].name,
		.columns = describe_columns(report),
		.column_count = request->layout->columns.count,
		.row_count = MIN(rows->rows.count, request->most_rows),
		.cell = table_cell,
		.context = table,
	};
	section->samples = totals->samples;
	section->total_weight = totals->cost;
	section->base_samples = report->bases[table->event].samples;
	section->base_weight = table->base_cost;
	section->rows_left_out = rows->found - section->table.row_count;
	section->latency = latency_tally_summarise(&totals->weight, section->histogram);
	section->issue_latency = latency_tally_summarise(&totals->weight2, NULL);
	section->translation_latency = latency_tally_summarise(&totals->weight3, NULL);
	section->read_row = read_row;
	section->read_in_pieces = read_in_pieces;
	section->longest_texts = longest_texts(report, table->event);
}

/* Adds a section to the view for each event that has samples. */
static void mem_sections_build(struct mem_report *report, const struct mem_tally *tally)
{
	struct mem_section *sections =
		ARENA_NEW(&report->arena, struct mem_section, report->event_count);
	size_t count = 0;

	report->tables = ARENA_NEW(&report->arena, struct mem_table, report->event_count);
	for (size_t event = 0; event < report->event_count; event++) {
		if (!tally->events[event].samples)
			continue;
		report->tables[count] =
			(struct mem_table){ report, event, report->bases[event].cost,
					    .row = SIZE_MAX };
		fill_section(&sections[count], &report->tables[count], &tally->events[event]);
		count++;
	}
	report->view.sections = sections;
	report->view.section_count = count;
}

/* ---- Callers and zooming, which each take another scan. */

/* Tells, on all workers of a scan, in which of some rows a sample was counted. */
struct row_finder {
	struct mem_report *report;
	size_t first_row;
	struct hash_table keys; /* in the order of the rows */
};

/* For @count rows from @first_row. On failure, the report holds the error. */
static bool row_finder_init(struct row_finder *finder, struct mem_table *table, size_t first_row,
			    size_t count)
{
	size_t size = 8 * table->report->request.layout->key_words;
	uint64_t key[MEM_KEY_WORDS_MAX];

	finder->report = table->report;
	finder->first_row = first_row;
	for (size_t row = first_row; row < first_row + count; row++) {
		if (!mem_table_seek(table, row))
			return false;
		memcpy(key, table->key, size);
		mem_key_set_site(key, table->report->sites.site_of_rank[table->site_rank]);
		hash_table_insert(&finder->keys, key, size, size);
	}
	return true;
}

/* A call_grouping's group_of(): the row, or CALL_GROUP_NONE. */
static uint64_t row_finder_find(void *finder, unsigned worker, const struct mem_sample *sample)
{
	const struct row_finder *self = finder;
	const struct mem_layout *layout = self->report->request.layout;
	size_t size = 8 * layout->key_words;
	uint64_t key[MEM_KEY_WORDS_MAX];

	mem_layout_make_key(layout, site_cache_find(&self->report->site_cache, worker, sample),
			    sample, key);
	const char *found = hash_table_find(&self->keys, key, size, size);

	return found ? self->first_row + (found - (const char *)self->keys.entries) / size :
		       CALL_GROUP_NONE;
}

static void row_finder_fini(struct row_finder *finder)
{
	hash_table_fini(&finder->keys);
}

/* One scan collects the callers of a whole window of rows. */
static bool collect_window(struct mem_report *report, size_t section, size_t window)
{
	size_t first = window * MEM_WINDOW_ROWS;
	size_t count = MIN(report->view.sections[section].table.row_count - first, MEM_WINDOW_ROWS);
	SCOPED(row_finder) finder = { 0 };
	struct call_grouping grouping = { row_finder_find, &finder, report->request.max_stack,
					  .symbols = report->request.names->symbols };

	call_paths_fini(&report->paths);
	report->failed = !row_finder_init(&finder, &report->tables[section], first, count) ||
			 !call_paths_collect(&report->paths, report->request.names->recording,
					     &grouping, &report->failure);
	report->paths_table = report->failed ? NULL : &report->tables[section];
	report->paths_window = window;
	return !report->failed;
}

static const struct caller *mem_row_callers(const struct mem_view *view, size_t section, size_t row,
					    struct arena *arena)
{
	struct mem_report *report = view->context;
	size_t window = row / MEM_WINDOW_ROWS;

	if ((report->paths_table != &report->tables[section] || report->paths_window != window) &&
	    !collect_window(report, section, window))
		return NULL;
	return caller_tree_build(&report->paths, row, report->request.names->symbols, arena);
}

static const struct {
	const char *key, *noun;
} zooms[] = {
	[ZOOM_THREAD] = { "pid", "thread" },
	[ZOOM_OBJECT] = { "dso", "object" },
	[ZOOM_SYMBOL] = { "symbol", "symbol" },
	[ZOOM_LEVEL] = { "mem", "level" },
};

struct zoomed_report {
	struct mem_report report; /* first: a view's context is its report */
	struct mem_focus focus;
};

struct row_filter {
	struct sample_filter outer;
	struct row_finder *finder;
};

static size_t keep_row(void *context, unsigned worker, struct mem_sample *samples, size_t count)
{
	const struct row_filter *filter = context;
	size_t kept = 0;

	if (filter->outer.apply)
		count = filter->outer.apply(filter->outer.context, worker, samples, count);
	for (size_t i = 0; i < count; i++)
		if (row_finder_find(filter->finder, worker, &samples[i]) != CALL_GROUP_NONE)
			samples[kept++] = samples[i];
	return kept;
}

/*
 * A row may mix several threads or functions, and a zoom goes to the heaviest: the first row of a
 * report on that row's samples alone, sorted by the zoom's key.
 */
static bool find_heaviest(struct row_finder *finder, struct mem_focus *focus, struct error *err)
{
	const struct mem_request *outer = &finder->report->request;
	struct recording *recording = outer->names->recording;
	struct row_filter filter = { recording->filter, finder };
	SCOPED(mem_fields) sort = { 0 };
	SCOPED(mem_layout) layout = { .costing = outer->layout->costing };
	SCOPED(mem_report) parts = { 0 };
	struct mem_request request = { outer->names, &layout, .most_rows = 1 };

	mem_fields_add(&sort, (struct mem_field){ focus->key });
	mem_layout_build(&layout, &sort, &sort);
	recording->filter = (struct sample_filter){ keep_row, &filter };
	bool built = mem_report_build(&parts, &request, NULL, err);

	recording->filter = filter.outer;
	if (!built)
		return false;
	if (!parts.view.section_count)
		return error_set(err, "the samples of this row are no longer in the file");
	if (mem_table_seek(parts.tables, 0))
		focus->label = mem_sites_label(&parts.sites, parts.tables->site_rank, 0)->label;
	return mem_report_check(&parts, err);
}

static bool zoom_in(struct zoomed_report *zoomed, struct mem_report *outer, size_t section,
		    size_t row, struct error *err)
{
	SCOPED(row_finder) finder = { 0 };
	struct mem_request request = outer->request;

	if (!row_finder_init(&finder, &outer->tables[section], row, 1))
		return mem_report_check(outer, err);
	request.scope.focus = &zoomed->focus;
	return find_heaviest(&finder, &zoomed->focus, err) &&
	       mem_report_build(&zoomed->report, &request, outer, err);
}

static struct mem_view *mem_row_zoom(const struct mem_view *view, size_t section, size_t row,
				     enum mem_zoom zoom, struct error *err)
{
	struct mem_report *outer = view->context;
	struct zoomed_report *zoomed = xcalloc(1, sizeof(*zoomed));

	zoomed->focus.key = mem_key_named(zooms[zoom].key);
	zoomed->focus.outer = outer->request.scope.focus;
	if (!zoom_in(zoomed, outer, section, row, err)) {
		mem_report_fini(&zoomed->report);
		free(zoomed);
		return NULL;
	}
	zoomed->report.view.zoom_path = arena_printf(
		&zoomed->report.arena, "%s%s%s %s", view->zoom_path ? view->zoom_path : "",
		view->zoom_path ? " > " : "", zooms[zoom].noun, zoomed->focus.label.cell.text);
	return &zoomed->report.view;
}

static void mem_zoom_release(struct mem_view *view)
{
	struct mem_report *report = view->context;

	mem_report_fini(report);
	free(report);
}

/* ---- Building the report. */

/* A worker's table stays in its L2 cache, and small recordings never touch the disk. */
static const struct group_limits default_limits = { .table_entries = 1 << 15,
						    .memory_bytes = 16 << 20 };

static void take_bases(struct mem_report *report, const struct mem_tally *tally)
{
	for (size_t event = 0; event < report->event_count; event++)
		report->bases[event] = (struct event_base){ tally->events[event].samples,
							    tally->events[event].cost };
}

/* Counts what overheads are shares of: the totals of a report without keys, under base_filter. */
static bool count_bases(struct mem_report *report, struct error *err)
{
	const struct mem_request *request = &report->request;
	struct recording *recording = request->names->recording;
	struct sample_filter narrow = recording->filter;
	SCOPED(mem_layout) layout = { .costing = request->layout->costing };
	SCOPED(mem_sites) sites = { request->names, &layout, &request->scope };
	SCOPED(site_cache) cache = { 0 };
	SCOPED(mem_tally) tally = { 0 };

	mem_layout_build(&layout, &(struct mem_fields){ 0 }, &(struct mem_fields){ 0 });
	recording->filter = *request->base_filter;
	bool done = site_cache_init(&cache, &sites, err) &&
		    mem_tally_collect(&tally, &cache, request->limits, err);

	recording->filter = narrow;
	if (done)
		take_bases(report, &tally);
	return done;
}

static bool find_bases(struct mem_report *report, const struct mem_report *outer,
		       const struct mem_tally *tally, struct error *err)
{
	if (report->request.absolute && outer)
		memcpy(report->bases, outer->bases, report->event_count * sizeof(*report->bases));
	else if (report->request.absolute && report->request.base_filter)
		return count_bases(report, err);
	else
		take_bases(report, tally);
	return true;
}

static bool rank(struct mem_report *report, const struct mem_tally *tally, struct error *err)
{
	const struct mem_request *request = &report->request;

	spill_init(&report->spill, request->limits.memory_bytes);
	for (size_t event = 0; event < report->event_count; event++) {
		sorted_rows_init(&report->events[event].rows, &report->spill,
				 mem_layout_row_words(request->layout), MEM_WINDOW_ROWS);
		report->events[event].least_cost =
			mem_least_cost(request->least_share, report->bases[event].cost);
	}
	mem_sites_rank(&report->sites);
	return mem_rank_rows(tally, &report->sites, request->most_rows, report->events, err);
}

static void make_view(struct mem_report *report)
{
	const struct recording *recording = report->request.names->recording;

	report->view = (struct mem_view){
		.file = recording->file.name,
		.host = recording->file.features.hostname,
		.source = source_traits[recording->source].name,
		.sort_order = report->request.sort_order,
		.by_period = report->request.layout->costing.by_period,
		.by_ticks = report->request.layout->costing.timer_ns,
		.lost_samples = recording->machine.loss.lost_samples,
		.notes = recording->notes,
		.callers = report->request.callers ? mem_row_callers : NULL,
		.zoom = mem_row_zoom,
		.release = mem_zoom_release,
		.context = report,
	};
}

bool mem_report_build(struct mem_report *report, const struct mem_request *request,
		      const struct mem_report *outer, struct error *err)
{
	SCOPED(mem_tally) tally = { 0 };

	report->request = *request;
	if (!request->limits.table_entries)
		report->request.limits = default_limits;
	report->sites =
		(struct mem_sites){ request->names, request->layout, &report->request.scope };
	report->event_count = request->names->recording->events.list.count;
	report->events = ARENA_NEW(&report->arena, struct mem_event_rows, report->event_count);
	report->bases = ARENA_NEW(&report->arena, struct event_base, report->event_count);
	if (!site_cache_init(&report->site_cache, &report->sites, err) ||
	    !mem_tally_collect(&tally, &report->site_cache, report->request.limits, err) ||
	    !find_bases(report, outer, &tally, err) || !rank(report, &tally, err))
		return false;
	make_view(report);
	mem_sections_build(report, &tally);
	return true;
}

bool mem_report_check(const struct mem_report *report, struct error *err)
{
	if (report->failed)
		*err = report->failure;
	return !report->failed;
}

void mem_report_fini(struct mem_report *report)
{
	for (size_t event = 0; event < report->event_count; event++)
		sorted_rows_fini(&report->events[event].rows);
	call_paths_fini(&report->paths);
	spill_fini(&report->spill);
	site_cache_fini(&report->site_cache);
	mem_sites_fini(&report->sites);
	arena_fini(&report->arena);
}
