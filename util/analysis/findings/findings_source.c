// SPDX-License-Identifier: GPL-2.0-only
#include "util/analysis/findings/findings_source.h"

#include <inttypes.h>

#include "util/analysis/findings/excerpt.h"
#include "util/analysis/findings/function_pairs.h"
#include "util/analysis/findings/grouping.h"
#include "util/analysis/findings/history.h"
#include "util/analysis/findings/line_accesses.h"
#include "util/analysis/findings/line_latency.h"
#include "util/analysis/findings/matrix.h"
#include "util/analysis/findings/trust.h"

/* Some cores fetch lines in aligned pairs of this size. */
enum {
	LINE_PAIR_SIZE = 128
};

static const char *describe_neighbour(const struct contention *contention, size_t line,
				      struct arena *arena)
{
	struct line_key key = contention->lines[line].tally->key;

	key.position ^= contention->line_size;
	size_t other = line_set_find(&contention->positions, &key);

	if (2 * contention->line_size != LINE_PAIR_SIZE || other == LINE_NOT_IN_SET ||
	    !contention->summaries[other].finding)
		return NULL;
	return arena_printf(
		arena,
		"The other line of its 128-byte pair (finding %zu, %#" PRIx64
		") is contended too; some cores fetch both at once, so keep their data 128 bytes apart.",
		contention->summaries[other].finding, contention->summaries[other].address);
}

static void describe_line(struct contention *contention, size_t line, struct arena *arena,
			  struct line_detail *detail)
{
	struct line_use use;

	line_accesses_describe(contention, line, arena, detail, &use);
	naming_describe(contention->naming, &use, detail, arena);
}

/* So that one pass over the recording serves the advice of all findings. */
static void announce_lines(struct findings_source *source)
{
	for (size_t i = 0; i < source->findings.finding_count; i++) {
		const struct finding *finding = &source->findings.list[i];

		for (size_t line = 0; verdict_has_false_sharing(finding->total->verdict) &&
				      line < MIN(finding->line_count, ADVICE_MAX_LINES);
		     line++)
			access_log_expect(
				&source->log,
				source->contention->lines[finding->lines[line]].tally->key);
	}
}

const struct advice *findings_source_advice(struct findings_source *source, size_t position)
{
	const struct finding *finding = &source->findings.list[position];
	size_t count = MIN(finding->line_count, ADVICE_MAX_LINES);
	struct arena *arena = &source->arena;

	if (source->advice[position])
		return source->advice[position];
	struct advised_line *lines = ARENA_NEW(arena, struct advised_line, count);

	for (size_t i = 0; i < count; i++) {
		struct line_detail *detail = ARENA_NEW(arena, struct line_detail, 1);

		describe_line(source->contention, finding->lines[i], arena, detail);
		lines[i] = (struct advised_line){
			source->contention->lines[finding->lines[i]].tally->key, detail,
			contention_touches(source->contention, finding->lines[i])
		};
	}
	struct advice advice = advice_for_finding(finding->total->verdict, lines, count,
						  source->findings.line_size, &source->log, arena);

	return source->advice[position] = arena_copy(arena, &advice, 1, sizeof(advice));
}

static void query_detail(void *context, size_t line, struct arena *arena,
			 struct line_detail *detail)
{
	struct findings_source *source = context;
	size_t finding = source->findings.lines[line].finding;

	describe_line(source->contention, line, arena, detail);
	detail->advice = finding ? findings_source_advice(source, finding - 1)->text : NULL;
	detail->neighbour = describe_neighbour(source->contention, line, arena);
}

static struct latency_summary query_latency(void *context, size_t line)
{
	struct findings_source *source = context;

	if (!source->findings.has_latency)
		return (struct latency_summary){ 0 };
	if (!source->latencies)
		source->latencies = line_latencies(source->contention);
	return source->latencies[line];
}

/* Renderers ask about each access of a line in turn, so the last line's are kept. */
static const struct recent_line *recall_line(struct findings_source *source, size_t line)
{
	struct recent_line *recent = &source->recent;

	if (!recent->use.sites || recent->position != line) {
		arena_fini(&recent->arena);
		recent->position = line;
		line_accesses_describe(source->contention, line, &recent->arena, &recent->detail,
				       &recent->use);
	}
	return recent;
}

static const struct caller *query_callers(void *context, size_t line, size_t access,
					  struct arena *arena)
{
	struct findings_source *source = context;

	if (!source->findings.has_call_chains)
		return NULL;
	const struct recent_line *recent = recall_line(source, line);

	return line_callers_find(&source->callers, source->contention, line,
				 recent->detail.accesses[access].offset, &recent->use.sites[access],
				 arena);
}

static struct excerpt query_source(void *context, size_t line, size_t access, struct arena *arena)
{
	struct findings_source *source = context;
	const struct recent_line *recent = recall_line(source, line);

	return excerpt_source(source->contention->symbols, &recent->use, &recent->detail, access,
			      arena);
}

static struct excerpt query_assembly(void *context, size_t line, size_t access, struct arena *arena)
{
	struct findings_source *source = context;
	const struct recent_line *recent = recall_line(source, line);

	return excerpt_assembly(source->contention->symbols, &recent->use, &recent->detail, access,
				arena);
}

static struct function_pairs query_pairs(void *context, struct arena *arena)
{
	return function_pairs_build(((struct findings_source *)context)->contention, arena);
}

static struct contention_matrix query_matrix(void *context, enum matrix_axis axis,
					     struct arena *arena)
{
	return matrix_build(((struct findings_source *)context)->contention, axis, arena);
}

static const struct contention_history *query_history(void *context, struct arena *arena)
{
	const struct findings_source *source = context;

	return history_build(source->contention, source->findings.finding_count, arena);
}

static const struct findings_queries queries = {
	.detail = query_detail,
	.latency = query_latency,
	.callers = query_callers,
	.source = query_source,
	.assembly = query_assembly,
	.pairs = query_pairs,
	.matrix = query_matrix,
	.history = query_history,
};

static const char *ranking_text(const struct contention *contention)
{
	static const char *const texts[] = {
		[RANK_BY_HITM] = "HITMs",
		[RANK_BY_LOCAL_HITM] = "local HITMs",
		[RANK_BY_REMOTE_HITM] = "remote HITMs",
		[RANK_BY_PEER] = "peer snoops",
		[RANK_BY_CYCLES] = "cycles of contended accesses",
	};
	const struct access_counts *totals = &contention->totals.counts;

	if (contention->options.ranking != RANK_BY_EVIDENCE)
		return texts[contention->options.ranking];
	if (!totals->snooped)
		return source_traits[contention->recording->source].measures_time ?
			       "share of the time while contended" :
			       "samples while contended";
	if (!counts_get(totals, COUNTER_PEER))
		return texts[RANK_BY_HITM];
	return counts_get(totals, COUNTER_HITM) ? "HITMs and peer snoops" : texts[RANK_BY_PEER];
}

static void warn_of_idle_ranking(const struct contention *contention)
{
	const struct line_summary *first = contention->summaries;

	if (contention->options.ranking != RANK_BY_EVIDENCE && contention->line_count &&
	    !ranking_metric(contention->options.ranking, first))
		notes_warn(
			contention->recording->notes,
			"The recording has no %s to rank by; without -d, the ranking follows the data.",
			ranking_text(contention));
}

void findings_source_init(struct findings_source *source, struct contention *contention)
{
	struct recording *recording = contention->recording;
	const struct recording_totals *totals = &contention->totals;
	bool has_times = totals->first_ns < totals->last_ns;

	*source = (struct findings_source){ .contention = contention, .log.recording = recording };
	source->findings = (struct findings){
		.file = recording->file.name,
		.host = recording->file.features.hostname,
		.source = recording->source,
		.ranking = ranking_text(contention),
		.line_size = contention->line_size,
		.has_latency = contention->totals.has_latency,
		.has_call_chains = callchains_recorded(recording),
		.summary = contention->totals.counts,
		.first_ns = has_times ? totals->first_ns : 0,
		.duration_ns = has_times ? totals->last_ns - totals->first_ns : 0,
		.notes = recording->notes,
		.queries = &queries,
		.context = source,
	};
	grouping_list_findings(&source->findings, contention, &source->arena);
	source->findings.lines = contention->summaries;
	source->findings.line_count = contention->line_count;
	source->advice =
		ARENA_NEW(&source->arena, const struct advice *, source->findings.finding_count);
	announce_lines(source);
	warn_of_idle_ranking(contention);
	trust_assess(&source->findings, contention, &source->arena);
}

void findings_source_fini(struct findings_source *source)
{
	free(source->latencies);
	access_log_fini(&source->log);
	line_callers_fini(&source->callers);
	arena_fini(&source->recent.arena);
	arena_fini(&source->arena);
	*source = (struct findings_source){ 0 };
}
