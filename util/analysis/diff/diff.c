// SPDX-License-Identifier: GPL-2.0-only
#include "util/analysis/diff/diff.h"

#include <math.h>
#include <string.h>

#include "util/analysis/diff/diff_match.h"

/* Runs of one program differ by more than sampling explains, so a change must pass both. */
static const double min_ratio = 4.0 / 3;
static const double min_deviations = 4;

/* Below these, a finding comes and goes between runs: about twice what a verdict needs. */
static const double firm_support = 10;
static const double firm_inferred_share = 0.02;

struct sample_totals {
	double samples;
	double calm; /* the samples that no finding counts as contended */
};

static struct sample_totals totals_of(const struct findings *findings)
{
	struct sample_totals totals = { counts_get(&findings->summary, COUNTER_SAMPLES) };

	totals.calm = totals.samples;
	for (size_t i = 0; i < findings->finding_count; i++)
		totals.calm -= findings->list[i].total->contended;
	totals.calm = fmax(totals.calm, 1);
	return totals;
}

static bool is_firm(const struct line_summary *total)
{
	return total->support >= firm_support && (total->evidence == EVIDENCE_HARDWARE ||
						  total->contended_share >= firm_inferred_share);
}

/*
 * Shares add up to one, so fixing one finding raises the share of all others. A true rise is also
 * one against the samples that belong to no finding.
 */
static bool exceeds(const struct line_summary *high, struct sample_totals high_of,
		    const struct line_summary *low, struct sample_totals low_of)
{
	double pooled = fmin(
		(high->contended_share * high_of.samples + low->contended_share * low_of.samples) /
			(high_of.samples + low_of.samples),
		1);
	double deviation = sqrt(pooled * (1 - pooled) * (1 / high_of.samples + 1 / low_of.samples));

	return high->contended_share >= min_ratio * low->contended_share &&
	       high->contended_share - low->contended_share > min_deviations * deviation &&
	       high->contended / high_of.calm >= min_ratio * low->contended / low_of.calm;
}

static bool same_source(const struct diff *diff)
{
	return diff->before->source == diff->after->source;
}

struct comparison {
	struct diff *diff;
	struct sample_totals before, after;
	struct arena *arena;
};

/* Would the later recording have shown it, had nothing changed? */
static bool would_show(const struct comparison *comparison, const struct line_summary *total)
{
	double scale = comparison->after.samples / comparison->before.samples;

	return total->support * scale >= firm_support &&
	       total->contended_share * comparison->after.samples >=
		       min_deviations * min_deviations;
}

/* Whether the later recording could not have shown it at any length. */
static bool is_blind_to(const struct diff *diff, const struct line_summary *total)
{
	bool would_snoop = total->evidence == EVIDENCE_HARDWARE &&
			   (same_source(diff) || diff->after->summary.snooped);

	return diff->after->doubts &
	       (DOUBT_NOT_AT_ONCE | DOUBT_UNDECODABLE | (would_snoop ? 0 : DOUBT_CANNOT_INFER));
}

static enum change judge_missing(const struct comparison *comparison,
				 const struct line_summary *total)
{
	struct diff *diff = comparison->diff;

	if (!is_firm(total))
		return CHANGE_SAME;
	if (!would_show(comparison, total)) {
		if (comparison->after.samples < comparison->before.samples / 2)
			diff->inconclusive = arena_printf(
				comparison->arena,
				"%s has %.0f samples against %.0f, too few to show whether a finding is gone",
				diff->after->file, comparison->after.samples,
				comparison->before.samples);
		return CHANGE_SAME;
	}
	if (!is_blind_to(diff, total))
		return CHANGE_FIXED;
	diff->inconclusive = arena_printf(
		comparison->arena, "%s cannot show whether a finding is gone", diff->after->file);
	return CHANGE_SAME;
}

static enum change judge(const struct comparison *comparison, const struct diff_entry *entry)
{
	if (!entry->after)
		return judge_missing(comparison, entry->before->total);
	if (!entry->before)
		return is_firm(entry->after->total) ? CHANGE_NEW : CHANGE_SAME;
	if (!same_source(comparison->diff))
		return CHANGE_SAME;
	if (exceeds(entry->after->total, comparison->after, entry->before->total,
		    comparison->before))
		return CHANGE_WORSE;
	if (exceeds(entry->before->total, comparison->before, entry->after->total,
		    comparison->after))
		return CHANGE_BETTER;
	return CHANGE_SAME;
}

static size_t rank_of(const struct finding *finding)
{
	return finding ? finding->total->finding : SIZE_MAX;
}

static double larger_share(const struct diff_entry *entry)
{
	return fmax(entry->before ? entry->before->total->contended_share : 0,
		    entry->after ? entry->after->total->contended_share : 0);
}

static int compare_entries(const void *left, const void *right)
{
	const struct diff_entry *a = left, *b = right;

	if (a->change != b->change)
		return COMPARE(a->change, b->change);
	if (larger_share(a) != larger_share(b))
		return COMPARE(larger_share(b), larger_share(a));
	if (rank_of(a->before) != rank_of(b->before))
		return COMPARE(rank_of(a->before), rank_of(b->before));
	return COMPARE(rank_of(a->after), rank_of(b->after));
}

static void add_notes(const struct comparison *comparison, struct notes *notes)
{
	const struct diff *diff = comparison->diff;

	if (diff->inconclusive)
		notes_warn(notes, "%s. Record it again, as the first was recorded.",
			   diff->inconclusive);
	if (diff->after->why_inconclusive)
		notes_add(notes, diff->inconclusive ? NOTE_WARNING : NOTE_REMARK, "%s: %s",
			  diff->after->file, diff->after->why_inconclusive);
	if (!same_source(diff))
		notes_warn(notes, "The recordings have different sources of samples, whose shares "
				  "cannot be compared: nothing is called better or worse.");
	if (diff->after->finding_count &&
	    comparison->before.samples < comparison->after.samples / 10)
		notes_warn(notes, "%s has only %.0f samples, so it may have missed what looks new.",
			   diff->before->file, comparison->before.samples);
}

struct diff diff_findings(const struct findings *before, const struct findings *after,
			  struct notes *notes, struct arena *arena)
{
	struct diff diff = { before, after, .notes = notes };
	struct diff_entry *entries = diff_match(before, after, &diff.entry_count, notes, arena);
	struct comparison comparison = { &diff, totals_of(before), totals_of(after), arena };

	for (struct diff_entry *entry = entries; entry < entries + diff.entry_count; entry++) {
		entry->change = judge(&comparison, entry);
		entry->unproven = entry->change == CHANGE_SAME && !(entry->before && entry->after);
	}
	qsort(entries, diff.entry_count, sizeof(*entries), compare_entries);
	diff.entries = entries;
	add_notes(&comparison, notes);
	return diff;
}
