// SPDX-License-Identifier: GPL-2.0-only
#include "util/analysis/findings/pareto_build.h"

#include "util/analysis/findings/pareto_rows.h"

/* perf leaves out a line with less than this share. */
static const double least_share = 0.001;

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

		if (line.share < least_share && !contention->options.show_all)
			continue;
		pareto_rows_build(&line, contention, contention->lines[i].tally, pareto->display,
				  options, arena);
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
