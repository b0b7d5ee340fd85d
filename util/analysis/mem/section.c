// SPDX-License-Identifier: GPL-2.0-only
#include "util/analysis/mem/section.h"

enum {
	MAIN_KEYS = 3 /* a narrow screen may leave out the keys after these */
};

bool mem_table_seek(struct mem_table *table, size_t row)
{
	struct mem_report *report = table->report;
	const struct mem_layout *layout = report->request.layout;
	const uint64_t *words = report->failed ? NULL :
						 sorted_rows_at(&report->events[table->event].rows,
								row, &report->failure);

	report->failed = !words;
	if (!words)
		return false;
	table->row = row;
	table->key = words + layout->order.count;
	table->sums = table->key + layout->key_words;
	table->site = report->sites.site_of_rank[mem_key_site(table->key)];
	return true;
}

static inline struct cell key_cell(const struct mem_table *table, const struct mem_column *column,
				   struct arena *arena)
{
	const struct mem_report *report = table->report;
	const struct mem_key *key = column->field.key;
	struct mem_value value = { .samples = table->sums[SUM_SAMPLES] };

	if (key->label)
		value.label = &mem_sites_label(&report->sites, table->site, column->slot)->label;
	if (key->number)
		value.number = mem_layout_number(report->request.layout, table->key, key->number);
	if (key->present)
		return key->present(report->request.names, &value, arena);
	return value.label ? value.label->cell : cell_count(value.number);
}

static struct cell measure_cell(const struct mem_table *table, const struct mem_column *column)
{
	uint64_t sum = table->sums[column->slot];

	switch (column->field.measure->form) {
	case FORM_MEAN:
		return cell_mean((double)sum / table->sums[SUM_SAMPLES]);
	case FORM_OVERHEAD:
		return cell_share((double)sum / MAX(table->base_cost, 1));
	case FORM_BREAKDOWN:
		return cell_share((double)sum / MAX(table->sums[SUM_COST], 1));
	case FORM_PERCENTILE:
		return sum ? cell_count(sum) : cell_text(NULL);
	default:
		return cell_count(sum);
	}
}

static struct cell table_cell(const struct table *shown, size_t row, size_t position,
			      struct arena *arena)
{
	struct mem_table *table = (struct mem_table *)shown->context;
	const struct mem_column *column = &table->report->request.layout->columns.items[position];

	if (row != table->row && !mem_table_seek(table, row))
		return cell_text(NULL);
	return column->field.key ? key_cell(table, column, arena) : measure_cell(table, column);
}

static void read_row(const struct table *shown, size_t row, struct cell *cells, struct arena *arena)
{
	struct mem_table *table = (struct mem_table *)shown->context;
	const struct mem_sites *sites = &table->report->sites;
	const struct known_label *labels = sites->labels.entries;

	if (!mem_table_seek(table, row)) {
		memset(cells, 0, shown->column_count * sizeof(*cells));
		return;
	}
	const uint64_t *label_of_slot = mem_sites_words(sites, table->site) + 1;

	ARRAY_FOR_EACH(column, &sites->layout->columns) {
		const struct mem_key *key = column->field.key;

		if (key && !key->number)
			*cells++ = labels[label_of_slot[column->slot]].label.cell;
		else
			*cells++ =
				key ? key_cell(table, column, arena) : measure_cell(table, column);
	}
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
		uint32_t site = sites->site_of_rank[rank];
		struct cell cell = mem_sites_label(sites, site, slot)->label.cell;

		if (mem_sites_event(sites, site) == event && cell.type == CELL_TEXT &&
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
			 const struct event_totals *totals)
{
	struct mem_report *report = table->report;
	const struct mem_request *request = &report->request;
	const struct event_rows *rows = &report->events[table->event];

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
	section->longest_texts = longest_texts(report, table->event);
}

void mem_sections_build(struct mem_report *report, const struct mem_tally *tally)
{
	struct mem_section *sections =
		ARENA_NEW(&report->arena, struct mem_section, report->event_count);
	size_t count = 0;

	report->tables = ARENA_NEW(&report->arena, struct mem_table, report->event_count);
	for (size_t event = 0; event < report->event_count; event++) {
		if (!tally->events[event].samples)
			continue;
		report->tables[count] =
			(struct mem_table){ report, event, report->bases[event].cost, SIZE_MAX };
		fill_section(&sections[count], &report->tables[count], &tally->events[event]);
		count++;
	}
	report->view.sections = sections;
	report->view.section_count = count;
}
