// SPDX-License-Identifier: GPL-2.0-only
#include "util/analysis/diff/diff.h"

#include <math.h>
#include <string.h>

#include "util/analysis/diff/diff_match.h"

/* Runs of one program differ by more than sampling explains, so a change must pass both. */
static const double least_ratio = 4.0 / 3;
static const double least_deviations = 4;

/* Below these, a finding comes and goes between runs: about twice what a verdict needs. */
static const double firm_support = 10;
static const double firm_inferred_share = 0.02;

struct totals {
	double samples;
	double calm; /* the samples that belong to no finding */
};

static struct totals totals_of(const struct findings *findings)
{
	struct totals totals = { counts_get(&findings->summary, COUNTER_SAMPLES) };

	totals.calm = totals.samples;
	for (size_t i = 0; i < findings->line_count; i++)
		if (findings->lines[i].verdict != VERDICT_NONE)
			totals.calm -= findings->lines[i].samples;
	totals.calm = fmax(totals.calm, 1);
	return totals;
}

static bool has_hardware_evidence(const struct diff_side *side, const struct findings *findings)
{
	return findings->lines[side->lines[0]].evidence == EVIDENCE_HARDWARE;
}

static bool is_firm(const struct diff_side *side, const struct findings *findings)
{
	return side->support >= firm_support &&
	       (has_hardware_evidence(side, findings) || side->share >= firm_inferred_share);
}

/*
 * Shares add up to one, so fixing one finding raises the share of all others. A true rise is also
 * one against the samples that belong to no finding.
 */
static bool exceeds(const struct diff_side *high, struct totals high_of,
		    const struct diff_side *low, struct totals low_of)
{
	double pooled = fmin((high->share * high_of.samples + low->share * low_of.samples) /
				     (high_of.samples + low_of.samples),
			     1);
	double deviation = sqrt(pooled * (1 - pooled) * (1 / high_of.samples + 1 / low_of.samples));

	return high->share >= least_ratio * low->share &&
	       high->share - low->share > least_deviations * deviation &&
	       high->samples / high_of.calm >= least_ratio * low->samples / low_of.calm;
}

static bool same_source(const struct diff *diff)
{
	return diff->before->source == diff->after->source;
}

struct comparison {
	struct diff *diff;
	struct totals before, after;
	const char *blindness;
	struct arena *arena;
};

/* Would the later recording have shown it, had nothing changed? */
static bool would_show(const struct comparison *comparison, const struct diff_side *side)
{
	double scale = comparison->after.samples / comparison->before.samples;

	return side->support * scale >= firm_support &&
	       side->share * comparison->after.samples >= least_deviations * least_deviations;
}

/* Then the later recording need not be able to infer it. */
static bool would_snoop(const struct diff *diff, const struct diff_side *side)
{
	return has_hardware_evidence(side, diff->before) &&
	       (same_source(diff) || diff->after->summary.snooped);
}

static const char *describe_shortness(const struct comparison *comparison)
{
	return arena_printf(
		comparison->arena,
		"has %.0f samples against %.0f, too few to show whether a finding is gone",
		comparison->after.samples, comparison->before.samples);
}

static enum change judge_missing(const struct comparison *comparison, const struct diff_side *side)
{
	struct diff *diff = comparison->diff;
	const char *why = NULL;

	if (!is_firm(side, diff->before))
		return CHANGE_SAME;
	if (!would_show(comparison, side)) {
		if (comparison->after.samples < comparison->before.samples / 2)
			why = describe_shortness(comparison);
	} else if (comparison->blindness && !would_snoop(diff, side)) {
		why = arena_printf(comparison->arena,
				   "%s, so it cannot show whether a finding is gone",
				   comparison->blindness);
	} else {
		return CHANGE_FIXED;
	}
	if (why)
		diff->inconclusive =
			arena_printf(comparison->arena, "%s %s", diff->after->file, why);
	return CHANGE_SAME;
}

static enum change judge(const struct comparison *comparison, const struct diff_entry *entry)
{
	if (!entry->after.line_count)
		return judge_missing(comparison, &entry->before);
	if (!entry->before.line_count)
		return is_firm(&entry->after, comparison->diff->after) ? CHANGE_NEW : CHANGE_SAME;
	if (!same_source(comparison->diff))
		return CHANGE_SAME;
	if (exceeds(&entry->after, comparison->after, &entry->before, comparison->before))
		return CHANGE_WORSE;
	if (exceeds(&entry->before, comparison->before, &entry->after, comparison->after))
		return CHANGE_BETTER;
	return CHANGE_SAME;
}

static size_t rank_of(const struct diff_side *side)
{
	return side->line_count ? side->lines[0] : SIZE_MAX;
}

static int compare_entries(const void *left, const void *right)
{
	const struct diff_entry *a = left, *b = right;
	double a_share = fmax(a->before.share, a->after.share);
	double b_share = fmax(b->before.share, b->after.share);

	if (a->change != b->change)
		return COMPARE(a->change, b->change);
	if (a_share != b_share)
		return COMPARE(b_share, a_share);
	if (rank_of(&a->before) != rank_of(&b->before))
		return COMPARE(rank_of(&a->before), rank_of(&b->before));
	return COMPARE(rank_of(&a->after), rank_of(&b->after));
}

static void add_notes(const struct comparison *comparison, struct notes *notes)
{
	const struct diff *diff = comparison->diff;

	if (diff->inconclusive)
		notes_warn(notes, "%s. Record it again, as the first was recorded.",
			   diff->inconclusive);
	if (!same_source(diff))
		notes_warn(notes, "The recordings have different sources of samples, whose shares "
				  "cannot be compared: nothing is called better or worse.");
	if (diff->after->line_count && comparison->before.samples < comparison->after.samples / 10)
		notes_warn(notes, "%s has only %.0f samples, so it may have missed what looks new.",
			   diff->before->file, comparison->before.samples);
}

struct diff diff_findings(const struct findings *before, const struct findings *after,
			  const char *blindness, struct notes *notes, struct arena *arena)
{
	struct diff diff = { before, after, .notes = notes };
	struct diff_entry *entries = diff_match(before, after, &diff.entry_count, notes, arena);
	struct comparison comparison = { &diff, totals_of(before), totals_of(after), blindness,
					 arena };

	for (struct diff_entry *entry = entries; entry < entries + diff.entry_count; entry++) {
		entry->change = judge(&comparison, entry);
		entry->unproven = entry->change == CHANGE_SAME &&
				  !(entry->before.line_count && entry->after.line_count);
	}
	qsort(entries, diff.entry_count, sizeof(*entries), compare_entries);
	diff.entries = entries;
	add_notes(&comparison, notes);
	return diff;
}
