// SPDX-License-Identifier: GPL-2.0-only
#include "util/analysis/contention/contention.h"

#include <math.h>

#include "util/analysis/contention/access_scan.h"
#include "util/base/scoped.h"

struct ranked_line {
	bool comes_first;
	uint64_t metric, snooped, samples, address;
	struct listed_line line;
};

uint64_t ranking_metric(enum ranking ranking, const struct line_summary *summary)
{
	static const enum counter counters[] = {
		[RANK_BY_HITM] = COUNTER_HITM,
		[RANK_BY_LOCAL_HITM] = COUNTER_LCL_HITM,
		[RANK_BY_REMOTE_HITM] = COUNTER_RMT_HITM,
		[RANK_BY_PEER] = COUNTER_PEER,
	};

	if (ranking == RANK_BY_EVIDENCE)
		return summary->evidence == EVIDENCE_HARDWARE ? summary->counts.snooped :
								summary->contended;
	return ranking == RANK_BY_CYCLES ? summary->cycles :
					   counts_get(&summary->counts, counters[ranking]);
}

/* @contended has the lines with a verdict. */
static struct line_summary summarise(const struct contention *contention, struct listed_line listed,
				     const struct line_set *contended)
{
	const struct judgement *judged = listed.judgement;
	const struct tally_line *line = listed.tally;
	struct line_summary summary = { .verdict = judged->verdict,
					.evidence = judged->evidence,
					.support = judged->support,
					.is_untimed = judged->evidence && !judged->timed };
	struct line_key before = { line->key.space, line->key.position - contention->line_size };
	/* An access that straddles two lines costs its time on the one that is contended. */
	bool takes_tails = judged->evidence && line_set_find(contended, &before) == LINE_NOT_IN_SET;
	const struct tally_row *first = line->rows;
	bool by_timer = source_traits[contention->recording->source].measures_time;
	double all_samples = MAX(counts_get(&contention->totals.counts, COUNTER_SAMPLES), 1);
	uint64_t time_ns = 0;

	for (const struct tally_row *row = line->rows; row < line->rows + line->row_count; row++) {
		access_count(&summary.counts, row->key.kind, tally_row_samples(row));
		summary.same_node_snoops += row->key.kind.snooped && row->key.kind.same_node ?
						    tally_row_samples(row) :
						    0;
		if (row->key.role == ROLE_MEASURED && (takes_tails || !row->key.head)) {
			summary.samples += row->count;
			time_ns += row->cost;
		}
		if (!by_timer && !row->key.head &&
		    (row->key.kind.snooped ||
		     (judged->evidence && judged->evidence != EVIDENCE_HARDWARE)))
			summary.cycles += row->cost;
		if (row->first_ns < first->first_ns)
			first = row;
	}
	summary.address = first->addr - tally_row_offset(line, first);
	summary.share = by_timer ? (double)time_ns / MAX(contention->totals.periods, 1) :
				   summary.samples / all_samples;
	if (judged->evidence) {
		summary.contended =
			MAX((uint64_t)llround(judged->contended_part * summary.share * all_samples),
			    summary.counts.snooped);
		summary.contended_share = MIN(summary.contended / all_samples, summary.share);
		summary.from_ns = judged->span.first_ns;
		summary.until_ns = judged->span.last_ns;
	} else if (summary.counts.snooped) {
		summary.verdict = VERDICT_UNCLEAR;
		summary.evidence = EVIDENCE_HARDWARE;
		summary.support = summary.counts.snooped;
	}
	return summary;
}

static int compare_ranks(const void *left, const void *right)
{
	const struct ranked_line *a = left, *b = right;

	if (a->comes_first != b->comes_first)
		return a->comes_first ? -1 : 1;
	if (a->metric != b->metric)
		return COMPARE(b->metric, a->metric);
	if (a->snooped != b->snooped)
		return COMPARE(b->snooped, a->snooped);
	if (!a->line.judgement->evidence != !b->line.judgement->evidence)
		return a->line.judgement->evidence ? -1 : 1;
	if (a->samples != b->samples)
		return COMPARE(b->samples, a->samples);
	return a->address != b->address ?
		       COMPARE(a->address, b->address) :
		       line_key_compare(&a->line.tally->key, &b->line.tally->key);
}

static void forget_list(struct contention *contention)
{
	line_set_fini(&contention->positions);
	free(contention->lines);
	free(contention->summaries);
}

static void list_lines(struct contention *contention, const struct ranked_line *ranked,
		       size_t count, const struct line_set *contended)
{
	SCOPED(id_set) tids = { 0 };
	SCOPED(id_set) cpus = { 0 };

	forget_list(contention);
	contention->line_count = count;
	contention->summaries = xcalloc(count, sizeof(*contention->summaries));
	contention->lines = xcalloc(count, sizeof(*contention->lines));
	for (size_t i = 0; i < count; i++) {
		struct line_summary *summary = &contention->summaries[i];

		contention->lines[i] = ranked[i].line;
		line_set_add(&contention->positions, &ranked[i].line.tally->key);
		*summary = summarise(contention, ranked[i].line, contended);
		tids.ids.count = cpus.ids.count = 0;
		tally_line_add_users(ranked[i].line.tally, &tids, &cpus);
		summary->thread_count = tids.ids.count - id_set_has(&tids, -1);
		summary->cpu_count = cpus.ids.count - id_set_has(&cpus, -1);
	}
}

void contention_rank(struct contention *contention)
{
	enum ranking ranking = contention->options.ranking;
	const struct tally *tally = &contention->tally;
	SCOPED_ARRAY ARRAY(struct ranked_line) ranked = { 0 };
	SCOPED(line_set) contended = { 0 };

	for (size_t i = 0; i < tally->lines.count; i++)
		if (contention->judgements[i].evidence)
			line_set_add(&contended, &tally->lines.items[i].key);
	for (size_t i = 0; i < tally->lines.count; i++) {
		struct listed_line line = { &tally->lines.items[i], &contention->judgements[i] };

		if (!line.tally->row_count)
			continue;
		struct line_summary summary = summarise(contention, line, &contended);

		if (summary.evidence || (contention->options.show_all && summary.samples))
			ARRAY_PUSH(&ranked,
				   (struct ranked_line){ ranking == RANK_BY_EVIDENCE &&
								 line.judgement->evidence,
							 ranking_metric(ranking, &summary),
							 summary.counts.snooped, summary.samples,
							 summary.address, line });
	}
	ARRAY_SORT(&ranked, compare_ranks);
	list_lines(contention, ranked.items, ranked.count, &contended);
}

void contention_drop_verdict(struct contention *contention, size_t position)
{
	size_t line = contention->lines[position].judgement - contention->judgements;

	contention->judgements[line] = (struct judgement){ 0 };
}

/* Tails lie at offset 0, so their rows come first. */
static void settle_tails(struct contention *contention)
{
	ARRAY_FOR_EACH(line, &contention->tally.lines)
		for (size_t i = 0; i < line->row_count && !tally_row_offset(line, &line->rows[i]);
		     i++)
			if (line->rows[i].key.head)
				row_sites_set_sizes(&contention->sites, line,
						    contention->line_size);
}

static void keep_falsely_shared_touches(struct contention *contention)
{
	const struct line_set *candidates = &contention->totals.candidates;
	struct tally *tally = &contention->tally;
	size_t *kept = xcalloc(candidates->lines.count, sizeof(*kept));

	for (size_t i = 0; i < tally->lines.count; i++)
		if (verdict_has_false_sharing(contention->judgements[i].verdict))
			kept[line_set_find(candidates, &tally->lines.items[i].key)] =
				contention->judgements[i].sized_touches;
	touches_keep(&tally->touches, kept, candidates->lines.count);
	free(kept);
}

bool contention_find(struct contention *contention, struct recording *recording,
		     struct symbols *symbols, const struct contention_options *options,
		     struct error *err)
{
	*contention = (struct contention){
		.recording = recording,
		.symbols = symbols,
		.naming = naming_new(symbols, recording),
		.options = *options,
		.line_size = recording->machine.line_size << options->double_lines,
	};
	struct tally *tally = &contention->tally;

	recording->presumes = true;
	row_sites_init(&contention->sites, &recording->machine, symbols, contention->naming);
	if (!recording_totals_take(&contention->totals, recording, contention->line_size, err) ||
	    !tally_collect(tally, recording, contention->line_size, &contention->totals,
			   options->show_all ? TALLY_ALL_LINES : TALLY_CANDIDATES, err))
		return false;
	settle_tails(contention);
	contention->judgements = xcalloc(tally->lines.count, sizeof(*contention->judgements));
	if (!judge_lines(recording, &contention->totals, tally, &contention->sites,
			 contention->judgements, err))
		return false;
	keep_falsely_shared_touches(contention);
	contention_rank(contention);
	return true;
}

struct touch_list contention_touches(const struct contention *contention, size_t position)
{
	size_t number = line_set_find(&contention->totals.candidates,
				      &contention->lines[position].tally->key);

	return number == LINE_NOT_IN_SET ? (struct touch_list){ 0 } :
					   touches_of_line(&contention->tally.touches, number);
}

struct running_line_scan {
	const struct contention *contention;
	const struct line_scan *scan;
};

static void visit_batch(void *context, void *state, const struct mem_sample *samples, size_t count)
{
	const struct running_line_scan *running = context;
	const struct contention *contention = running->contention;

	for (const struct mem_sample *sample = samples; sample < samples + count; sample++) {
		struct line_key key = line_key_of(sample, contention->line_size);
		size_t line = sample->addr ? line_set_find(&contention->positions, &key) :
					     LINE_NOT_IN_SET;

		if (line != LINE_NOT_IN_SET || running->scan->other_lines_too)
			running->scan->visit(running->scan->context, state, line, sample);
	}
}

static void collect(void *context, void *state)
{
	const struct line_scan *scan = ((struct running_line_scan *)context)->scan;

	scan->collect(scan->context, state);
}

void contention_scan(struct contention *contention, const struct line_scan *scan)
{
	SCOPED(address_sieve) sieve = { 0 };
	struct running_line_scan running = { contention, scan };
	struct access_scan accesses = {
		.stage = scan->stage,
		.sieve = scan->other_lines_too ? NULL : &sieve,
		.state_size = scan->state_size,
		.consume = visit_batch,
		.collect = collect,
		.context = &running,
	};
	struct error err;

	line_set_make_sieve(&contention->positions, contention->line_size, &sieve);
	if (!access_scan_run(contention->recording, &accesses, &err))
		notes_warn(contention->recording->notes, "Some details are incomplete: %s.",
			   err.text);
}

void contention_fini(struct contention *contention)
{
	forget_list(contention);
	free(contention->judgements);
	row_sites_fini(&contention->sites);
	tally_fini(&contention->tally);
	recording_totals_fini(&contention->totals);
	if (contention->naming)
		naming_free(contention->naming);
	*contention = (struct contention){ 0 };
}
