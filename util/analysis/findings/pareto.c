// SPDX-License-Identifier: GPL-2.0-only
#include "util/analysis/findings/pareto.h"

#include "util/analysis/findings/line_accesses.h"
#include "util/base/scoped.h"

enum {
	KEY_WORDS = 5
};

struct keyed_row {
	uint64_t key[KEY_WORDS];
	int32_t node;
	const struct tally_row *row;
};

struct row_builder {
	struct contention *contention;
	enum pareto_display display;
	const struct pareto_options *options;
	struct arena *arena;
};

static uint64_t pareto_metric(enum pareto_display display, const struct access_counts *counts)
{
	static const enum counter counters[] = {
		[DISPLAY_HITM] = COUNTER_HITM,
		[DISPLAY_LOCAL_HITM] = COUNTER_LCL_HITM,
		[DISPLAY_REMOTE_HITM] = COUNTER_RMT_HITM,
		[DISPLAY_PEER] = COUNTER_PEER,
	};

	return counts_get(counts, counters[display]);
}

static struct keyed_row key_row(const struct row_builder *builder, const struct tally_line *line,
				const struct tally_row *row)
{
	unsigned keys = builder->options->coalesce;
	const struct mapping *code = row_sites_sample(&builder->contention->sites, row).code;
	bool in_file = code && code->backing->kind == BACKING_FILE;
	uint64_t code_offset = in_file ? mapping_file_offset(code, row->key.ip) : row->key.ip;

	return (struct keyed_row){
		{ tally_row_offset(line, row), keys & COALESCE_PID ? row->pid : 0,
		  keys & COALESCE_TID ? row->key.tid : 0,
		  code && (keys & (COALESCE_IADDR | COALESCE_DSO)) ? code->backing->id + 1ULL : 0,
		  keys & COALESCE_IADDR ? code_offset : 0 },
		machine_cpu_node(&builder->contention->recording->machine, row->key.cpu),
		row,
	};
}

static int compare_keyed(const void *left, const void *right)
{
	const struct keyed_row *a = left, *b = right;

	for (int i = 0; i < KEY_WORDS; i++)
		if (a->key[i] != b->key[i])
			return COMPARE(a->key[i], b->key[i]);
	return a->node != b->node ? COMPARE(a->node, b->node) : COMPARE(a->row, b->row);
}

static struct physical_place place_of(const struct row_builder *builder,
				      const struct keyed_row *rows, size_t count)
{
	SCOPED(line_set) lines = { 0 };
	SCOPED(id_set) nodes = { 0 };

	for (size_t i = 0; i < count; i++) {
		uint64_t phys_line = rows[i].row->key.phys_line;

		if (phys_line)
			line_set_add(&lines, &(struct line_key){ .position = phys_line });
		id_set_add(&nodes, machine_memory_node(&builder->contention->recording->machine,
						       phys_line));
	}
	return (struct physical_place){ id_list_of_known(&nodes, builder->arena),
					lines.lines.count };
}

static struct pareto_node sum_node(const struct row_builder *builder, const struct keyed_row *rows,
				   size_t count, struct pareto_row *sum)
{
	struct access_counts counts = { 0 };
	SCOPED(id_set) cpus = { 0 };

	for (const struct keyed_row *keyed = rows; keyed < rows + count; keyed++) {
		access_count(&counts, keyed->row->key.kind, keyed->row->count);
		sum->latencies[keyed->row->key.kind.class] += keyed->row->latency;
		id_set_add(&cpus, keyed->row->key.cpu);
	}
	counts_add(&sum->counts, &counts);
	return (struct pareto_node){ rows->node, id_list_of_known(&cpus, builder->arena),
				     pareto_metric(builder->display, &counts),
				     counts_get(&counts, COUNTER_STORES) };
}

static struct pareto_row sum_rows(const struct row_builder *builder, const struct keyed_row *rows,
				  size_t count)
{
	SCOPED_ARRAY ARRAY(struct pareto_node) nodes = { 0 };
	struct pareto_row sum = { .offset = rows->key[0], .place = place_of(builder, rows, count) };

	for (size_t first = 0, end = 1; end <= count; end++) {
		if (end < count && rows[end].node == rows[first].node)
			continue;
		struct pareto_node node = sum_node(builder, rows + first, end - first, &sum);

		sum.cpu_count += node.cpus.count;
		if (node.node >= 0)
			ARRAY_PUSH(&nodes, node);
		first = end;
	}
	sum.metric = pareto_metric(builder->display, &sum.counts);
	sum.nodes = arena_copy(builder->arena, nodes.items, nodes.count, sizeof(*nodes.items));
	sum.node_count = nodes.count;
	return sum;
}

static void name_row(const struct row_builder *builder, const struct keyed_row *rows, size_t count,
		     struct pareto_row *out)
{
	struct symbols *symbols = builder->contention->symbols;
	const struct tally_row *first = rows->row;
	struct source_frame frame;
	struct symbol symbol;

	for (size_t i = 1; i < count; i++)
		first = rows[i].row->first_ns < first->first_ns ? rows[i].row : first;
	struct mem_sample sample = row_sites_sample(&builder->contention->sites, first);

	out->pid = sample.pid;
	out->tid = sample.tid;
	out->ip = sample.ip;
	out->in_kernel = is_kernel_address(sample.ip);
	out->comm = sample.comm;
	out->module = symbols_module(symbols, sample.code);
	if (symbols_find(symbols, sample.code, sample.ip, &symbol))
		out->symbol = symbol.name;
	if (!builder->options->no_source &&
	    symbols_frames(symbols, sample.code, sample.ip, &frame, 1))
		out->srcline = source_frame_text(&frame, builder->arena);
}

static int compare_shown(const void *left, const void *right)
{
	const struct pareto_row *a = left, *b = right;

	if (a->offset != b->offset)
		return COMPARE(a->offset, b->offset);
	if (a->metric != b->metric)
		return COMPARE(b->metric, a->metric);
	if (a->counts.snooped != b->counts.snooped)
		return COMPARE(b->counts.snooped, a->counts.snooped);
	return a->ip != b->ip ? COMPARE(a->ip, b->ip) : COMPARE(a->tid, b->tid);
}

/* Fills @out's rows and physical place. */
static void build_rows(struct pareto_line *out, struct contention *contention,
		       const struct tally_line *line, enum pareto_display display,
		       const struct pareto_options *options, struct arena *arena)
{
	const struct row_builder builder = { contention, display, options, arena };
	SCOPED(tally_rows) rows = { 0 };
	SCOPED_ARRAY ARRAY(struct keyed_row) keyed = { 0 };
	SCOPED_ARRAY ARRAY(struct pareto_row) shown = { 0 };

	tally_line_read(line, &rows);
	ARRAY_FOR_EACH(row, &rows.list)
		if (tally_row_samples(row))
			ARRAY_PUSH(&keyed, key_row(&builder, line, row));
	ARRAY_SORT(&keyed, compare_keyed);
	for (size_t first = 0, end = 1; end <= keyed.count; end++) {
		const struct keyed_row *group = &keyed.items[first];

		if (end < keyed.count &&
		    !memcmp(group->key, keyed.items[end].key, sizeof(group->key)))
			continue;
		struct pareto_row row = sum_rows(&builder, group, end - first);

		if (row.metric || counts_get(&row.counts, COUNTER_STORES)) {
			name_row(&builder, group, end - first, &row);
			ARRAY_PUSH(&shown, row);
		}
		first = end;
	}
	ARRAY_SORT(&shown, compare_shown);
	out->place = place_of(&builder, keyed.items, keyed.count);
	out->rows = arena_copy(arena, shown.items, shown.count, sizeof(*shown.items));
	out->row_count = shown.count;
}

/* perf leaves out a line with less than this share. */
static const double min_share = 0.001;

static enum pareto_display choose_display(const struct contention *contention)
{
	const struct access_counts *totals = &contention->totals.counts;
	uint64_t peers = counts_get(totals, COUNTER_PEER), hitms = counts_get(totals, COUNTER_HITM);

	switch (contention->options.ranking) {
	case RANK_BY_HITM:
		return DISPLAY_HITM;
	case RANK_BY_LOCAL_HITM:
		return DISPLAY_LOCAL_HITM;
	case RANK_BY_REMOTE_HITM:
		return DISPLAY_REMOTE_HITM;
	case RANK_BY_PEER:
		return DISPLAY_PEER;
	default:
		return peers > hitms || (peers == hitms &&
					 contention->recording->source == SOURCE_SPE) ?
			       DISPLAY_PEER :
			       DISPLAY_HITM;
	}
}

static void list_events(struct pareto *pareto, const struct events *events, struct arena *arena)
{
	const char **names = ARENA_NEW(arena, const char *, events->list.count);

	ARRAY_FOR_EACH(event, &events->list)
		names[pareto->event_count++] = event->name;
	pareto->events = names;
}

static uint64_t line_metric(const struct pareto *pareto, const struct line_summary *finding)
{
	return pareto->by_cycles ? finding->cycles :
				   pareto_metric(pareto->display, &finding->counts);
}

static int compare_shares(const void *left, const void *right)
{
	const struct pareto_line *a = left, *b = right;

	if (a->share != b->share)
		return COMPARE(b->share, a->share);
	return a->finding->address != b->finding->address ?
		       COMPARE(a->finding->address, b->finding->address) :
		       COMPARE(a->finding, b->finding);
}

static void list_lines(struct pareto *pareto, struct contention *contention,
		       const struct pareto_options *options, struct arena *arena)
{
	struct pareto_line *lines = ARENA_NEW(arena, struct pareto_line, contention->line_count);
	double total = 0;

	for (size_t i = 0; i < contention->line_count; i++)
		total += line_metric(pareto, &contention->summaries[i]);
	for (size_t i = 0; i < contention->line_count; i++) {
		struct pareto_line line = {
			&contention->summaries[i],
			total ? line_metric(pareto, &contention->summaries[i]) / total : 0
		};

		if (line.share < min_share && !contention->options.show_all)
			continue;
		build_rows(&line, contention, contention->lines[i].tally, pareto->display, options,
			   arena);
		lines[pareto->line_count++] = line;
	}
	qsort(lines, pareto->line_count, sizeof(*lines), compare_shares);
	pareto->lines = lines;
}

void pareto_build(struct pareto *pareto, struct contention *contention,
		  const struct pareto_options *options, struct arena *arena)
{
	*pareto = (struct pareto){
		.totals = contention->totals.counts,
		.display = choose_display(contention),
		.by_cycles = contention->options.ranking == RANK_BY_CYCLES,
		.coalesce = options->coalesce,
	};
	for (size_t i = 0; i < contention->line_count; i++) {
		if (!counts_get(&contention->summaries[i].counts, COUNTER_CONTENDED))
			continue;
		counts_add(&pareto->shared, &contention->summaries[i].counts);
		pareto->shared_line_count++;
	}
	list_events(pareto, &contention->recording->events, arena);
	if (!options->only_totals)
		list_lines(pareto, contention, options, arena);
}
