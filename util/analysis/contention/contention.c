// SPDX-License-Identifier: GPL-2.0-only
#include "util/analysis/contention/contention.h"

#include "util/analysis/contention/overlap.h"
#include "util/base/scoped.h"

struct ranked_line {
	uint64_t metric, snooped, samples, address;
	const struct tally_line *line;
	struct overlap overlap;
};

uint64_t ranking_metric(enum ranking ranking, const struct access_counts *counts, uint64_t cycles)
{
	static const enum counter counters[] = {
		[RANK_BY_HITM] = COUNTER_HITM,
		[RANK_BY_LOCAL_HITM] = COUNTER_LCL_HITM,
		[RANK_BY_REMOTE_HITM] = COUNTER_RMT_HITM,
		[RANK_BY_PEER] = COUNTER_PEER,
	};

	if (ranking == RANK_BY_EVIDENCE)
		return counts->snooped;
	return ranking == RANK_BY_CYCLES ? cycles : counts_get(counts, counters[ranking]);
}

enum verdict contention_judge(struct contention *contention, const struct tally_line *line)
{
	/* A peer snoop may bring a clean line, which nobody has written. */
	bool certain = !counts_get(&contention->totals.counts, COUNTER_STORES);

	for (size_t i = 0; i < line->row_count; i++)
		certain |= line->rows[i].key.kind.class == CLASS_LOAD_LOCAL_HITM ||
			   line->rows[i].key.kind.class == CLASS_LOAD_REMOTE_HITM;
	ARRAY_RESERVE(&contention->sizes, line->row_count);
	row_sites_sizes(&contention->sites, line, contention->line_size, contention->sizes.items);
	return verdict_judge(&contention->judge, &contention->sites, line, contention->sizes.items,
			     contention->line_size,
			     certain ? UNSEEN_WRITES_CERTAIN : UNSEEN_WRITES_DOUBTFUL);
}

static struct finding sum_line(const struct tally_line *line, struct overlap overlap)
{
	struct finding finding = { .evidence = overlap.evidence, .support = overlap.support };
	const struct tally_row *first = line->rows;

	for (const struct tally_row *row = line->rows; row < line->rows + line->row_count; row++) {
		access_count(&finding.counts, row->key.kind, tally_row_samples(row));
		finding.samples += tally_row_samples(row);
		if (row->key.kind.snooped || overlap.evidence)
			finding.cycles += row->cycles;
		if (row->first_ns < first->first_ns)
			first = row;
	}
	finding.address = first->addr - tally_row_offset(line, first);
	if (finding.counts.snooped) {
		finding.evidence = EVIDENCE_HARDWARE;
		finding.support = finding.counts.snooped;
	}
	return finding;
}

static void count_users(struct finding *finding, const struct tally_line *line, struct id_set *ids)
{
	ids->ids.count = 0;
	for (size_t i = 0; i < line->row_count; i++)
		id_set_add(ids, line->rows[i].key.tid);
	finding->thread_count = ids->ids.count - id_set_has(ids, -1);
	ids->ids.count = 0;
	for (size_t i = 0; i < line->row_count; i++)
		id_set_add(ids, line->rows[i].key.cpu);
	finding->cpu_count = ids->ids.count - id_set_has(ids, -1);
}

static int compare_ranks(const void *left, const void *right)
{
	const struct ranked_line *a = left, *b = right;

	if (a->metric != b->metric)
		return COMPARE(b->metric, a->metric);
	if (a->snooped != b->snooped)
		return COMPARE(b->snooped, a->snooped);
	if (!a->overlap.evidence != !b->overlap.evidence)
		return a->overlap.evidence ? -1 : 1;
	if (a->samples != b->samples)
		return COMPARE(b->samples, a->samples);
	return a->address != b->address ? COMPARE(a->address, b->address) :
					  line_key_compare(&a->line->key, &b->line->key);
}

static bool list_findings(struct contention *contention, const struct ranked_line *ranked,
			  size_t count, struct error *err)
{
	double all_samples = MAX(counts_get(&contention->totals.counts, COUNTER_SAMPLES), 1);
	SCOPED(id_set) ids = { 0 };

	contention->findings = xcalloc(count, sizeof(*contention->findings));
	contention->lines = xcalloc(count, sizeof(*contention->lines));
	for (size_t i = 0; i < count; i++) {
		struct finding *finding = &contention->findings[contention->line_count++];

		if (i % 1024 == 0 &&
		    !progress_update(contention->recording->workers.progress, "Judging", i, count))
			return error_set(err, "interrupted");
		contention->lines[i] = ranked[i].line;
		line_set_add(&contention->positions, &ranked[i].line->key);
		*finding = sum_line(ranked[i].line, ranked[i].overlap);
		finding->share = finding->samples / all_samples;
		count_users(finding, ranked[i].line, &ids);
		if (finding->evidence)
			finding->verdict = contention_judge(contention, ranked[i].line);
	}
	return true;
}

static bool rank_lines(struct contention *contention, const struct overlap *overlaps,
		       struct error *err)
{
	SCOPED_ARRAY ARRAY(struct ranked_line) ranked = { 0 };

	for (size_t i = 0; i < contention->tally.lines.count; i++) {
		const struct tally_line *line = &contention->tally.lines.items[i];
		struct finding sum = sum_line(line, overlaps[i]);

		if (sum.evidence || (contention->options.show_all && sum.samples))
			ARRAY_PUSH(&ranked,
				   (struct ranked_line){ ranking_metric(contention->options.ranking,
									&sum.counts, sum.cycles),
							 sum.counts.snooped, sum.samples,
							 sum.address, line, overlaps[i] });
	}
	ARRAY_SORT(&ranked, compare_ranks);
	return list_findings(contention, ranked.items, ranked.count, err);
}

static bool tally_candidates(struct contention *contention, struct error *err)
{
	const struct totals *totals = &contention->totals;
	struct tally_candidates candidates = { .listed = &totals->snooped };
	SCOPED(sharing_filter) filter = { 0 };

	if (!totals->counts.snooped) {
		uint64_t touches = counts_get(&totals->counts, COUNTER_SAMPLES) + totals->sightings;

		if (!sharing_filter_fill(&filter, contention->recording, contention->line_size,
					 touches, err))
			return false;
		contention->window_ns = filter.usual_gap_ns;
		candidates = (struct tally_candidates){ .filter = &filter };
	}
	if (contention->options.show_all)
		candidates = (struct tally_candidates){ 0 };
	return tally_collect(&contention->tally, contention->recording, contention->line_size,
			     candidates, err);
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
	recording->presumes = true;
	row_sites_init(&contention->sites, &recording->machine, symbols, contention->naming);
	if (!totals_take(&contention->totals, recording, contention->line_size, err) ||
	    !tally_candidates(contention, err))
		return false;
	SCOPED_FREE struct overlap *overlaps =
		xcalloc(contention->tally.lines.count, sizeof(*overlaps));
	struct overlap_setting setting = { contention->line_size, contention->window_ns,
					   &contention->totals };

	if (!contention->totals.counts.snooped &&
	    !overlap_test(recording, &contention->tally, &setting, overlaps, err))
		return false;
	return rank_lines(contention, overlaps, err);
}

void contention_fini(struct contention *contention)
{
	line_set_fini(&contention->positions);
	free(contention->lines);
	free(contention->findings);
	ARRAY_FREE(&contention->sizes);
	judge_fini(&contention->judge);
	row_sites_fini(&contention->sites);
	tally_fini(&contention->tally);
	totals_fini(&contention->totals);
	if (contention->naming)
		naming_free(contention->naming);
	*contention = (struct contention){ 0 };
}
