// SPDX-License-Identifier: GPL-2.0-only
#include "util/analysis/contention/contention.h"

#include <math.h>

#include "util/analysis/contention/access_scan.h"
#include "util/base/scoped.h"

enum {
	LINES_PER_JOB = 1024,
	/* Advice replays the first lines of a finding, and a finding's lines are of few pools. */
	TOUCHED_LINES_OF_A_POOL = 128,
};

struct ranked_line {
	bool is_listed, comes_first;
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

struct line_ranking {
	struct contention *contention;
	struct line_set contended; /* the lines with a verdict, if any line has tails */
	struct ranked_line *lines;
	size_t count;
};

static void line_ranking_fini(struct line_ranking *ranking)
{
	line_set_fini(&ranking->contended);
	free(ranking->lines);
}

static struct line_summary summarise(const struct line_ranking *ranking, struct listed_line listed,
				     const struct tally_rows *rows)
{
	const struct contention *contention = ranking->contention;
	const struct judgement *judged = listed.judgement;
	const struct tally_line *line = listed.tally;
	struct line_summary summary = { .verdict = judged->verdict,
					.evidence = judged->evidence,
					.support = judged->support,
					.is_untimed = judged->evidence && !judged->timed };
	struct line_key before = { line->key.space, line->key.position - contention->line_size };
	/* An access that straddles two lines costs its time on the one that is contended. */
	bool takes_tails = line->has_tails && judged->evidence &&
			   line_set_find(&ranking->contended, &before) == LINE_NOT_IN_SET;
	const struct tally_row *first = rows->list.items;
	bool by_timer = source_traits[contention->recording->source].measures_time;
	double all_samples = MAX(counts_get(&contention->totals.counts, COUNTER_SAMPLES), 1);
	uint64_t time_ns = 0;

	ARRAY_FOR_EACH(row, &rows->list) {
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

static bool measure_lines(void *context, unsigned worker UNUSED, size_t job,
			  struct error *err UNUSED)
{
	const struct line_ranking *ranking = context;
	const struct contention *contention = ranking->contention;
	enum ranking by = contention->options.ranking;
	SCOPED(tally_rows) rows = { 0 };

	for (size_t i = job * LINES_PER_JOB; i < MIN((job + 1) * LINES_PER_JOB, ranking->count);
	     i++) {
		struct listed_line line = { &contention->tally.lines.items[i],
					    &contention->judgements[i] };

		tally_line_read(line.tally, &rows);
		if (!rows.list.count)
			continue;
		struct line_summary summary = summarise(ranking, line, &rows);

		ranking->lines[i] = (struct ranked_line){
			summary.evidence || (contention->options.show_all && summary.samples),
			by == RANK_BY_EVIDENCE && line.judgement->evidence,
			ranking_metric(by, &summary),
			summary.counts.snooped,
			summary.samples,
			summary.address,
			line
		};
	}
	return true;
}

static bool summarise_lines(void *context, unsigned worker UNUSED, size_t job,
			    struct error *err UNUSED)
{
	const struct line_ranking *ranking = context;
	SCOPED(tally_rows) rows = { 0 };
	SCOPED(id_set) tids = { 0 };
	SCOPED(id_set) cpus = { 0 };

	for (size_t i = job * LINES_PER_JOB; i < MIN((job + 1) * LINES_PER_JOB, ranking->count);
	     i++) {
		struct line_summary *summary = &ranking->contention->summaries[i];

		tally_line_read(ranking->lines[i].line.tally, &rows);
		*summary = summarise(ranking, ranking->lines[i].line, &rows);
		tids.ids.count = cpus.ids.count = 0;
		tally_rows_add_users(&rows, &tids, &cpus);
		summary->thread_count = tids.ids.count - id_set_has(&tids, -1);
		summary->cpu_count = cpus.ids.count - id_set_has(&cpus, -1);
		ranking->lines[i].line.users =
			hash_mix(hash_bytes(tids.ids.items, tids.ids.count * sizeof(int32_t)),
				 hash_bytes(cpus.ids.items, cpus.ids.count * sizeof(int32_t)));
	}
	return true;
}

static void run_on_lines(struct line_ranking *ranking, worker_job *job)
{
	struct error unused;

	workers_run(&(struct workers){ ranking->contention->recording->workers.count }, NULL,
		    (ranking->count + LINES_PER_JOB - 1) / LINES_PER_JOB, job, ranking, &unused);
}

struct pool_lines {
	uint64_t key, count;
};

static void keep_touches_for_advice(const struct line_ranking *ranking)
{
	const struct line_set *candidates = &ranking->contention->totals.candidates;
	SCOPED_FREE size_t *kept = xcalloc(candidates->lines.count, sizeof(*kept));
	SCOPED(hash_table) pools = { 0 };

	for (size_t i = 0; i < ranking->count; i++) {
		struct listed_line line = ranking->lines[i].line;

		if (verdict_has_false_sharing(line.judgement->verdict) &&
		    HASH_INSERT(&pools, struct pool_lines, &line.judgement->pool)->count++ <
			    TOUCHED_LINES_OF_A_POOL)
			kept[line_set_find(candidates, &line.tally->key)] =
				line.judgement->sized_touches;
	}
	touches_keep(&ranking->contention->tally.touches, kept, candidates->lines.count);
}

void contention_rank(struct contention *contention)
{
	const struct tally *tally = &contention->tally;
	SCOPED(line_ranking) ranking = {
		contention, .lines = xcalloc(tally->lines.count, sizeof(*ranking.lines)),
		.count = tally->lines.count
	};
	bool has_tails = false;
	size_t listed = 0;

	forget_list(contention);
	ARRAY_FOR_EACH(line, &tally->lines)
		has_tails |= line->has_tails;
	for (size_t i = 0; has_tails && i < tally->lines.count; i++)
		if (contention->judgements[i].evidence)
			line_set_add(&ranking.contended, &tally->lines.items[i].key);
	run_on_lines(&ranking, measure_lines);
	for (size_t i = 0; i < ranking.count; i++)
		if (ranking.lines[i].is_listed)
			ranking.lines[listed++] = ranking.lines[i];
	contention->line_count = ranking.count = listed;
	qsort(ranking.lines, listed, sizeof(*ranking.lines), compare_ranks);
	keep_touches_for_advice(&ranking);
	contention->summaries = xcalloc(listed, sizeof(*contention->summaries));
	contention->lines = xcalloc(listed, sizeof(*contention->lines));
	run_on_lines(&ranking, summarise_lines);
	for (size_t i = 0; i < listed; i++) {
		contention->lines[i] = ranking.lines[i].line;
		line_set_add(&contention->positions, &contention->lines[i].tally->key);
	}
}

void contention_drop_verdict(struct contention *contention, size_t position)
{
	size_t line = contention->lines[position].judgement - contention->judgements;

	contention->judgements[line] = (struct judgement){ 0 };
}

static void settle_tails(struct contention *contention)
{
	SCOPED(tally_rows) rows = { 0 };

	ARRAY_FOR_EACH(line, &contention->tally.lines) {
		if (!line->has_tails)
			continue;
		tally_line_read(line, &rows);
		row_sites_set_sizes(&contention->sites, line, &rows, contention->line_size);
	}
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
		.names_lock = PTHREAD_MUTEX_INITIALIZER,
	};
	struct tally *tally = &contention->tally;

	recording->presumes = true;
	row_sites_init(&contention->sites, &recording->machine, symbols, contention->naming,
		       &contention->names_lock);
	if (!recording_totals_take(&contention->totals, recording, contention->line_size, err) ||
	    !tally_collect(tally, recording, contention->line_size, &contention->totals,
			   options->show_all ? TALLY_ALL_LINES : TALLY_CANDIDATES, err))
		return false;
	settle_tails(contention);
	contention->judgements = xcalloc(tally->lines.count, sizeof(*contention->judgements));
	if (!judge_lines(recording, &contention->totals, tally, &contention->sites,
			 contention->judgements, err))
		return false;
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
