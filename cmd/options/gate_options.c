// SPDX-License-Identifier: GPL-2.0-only
#include "cmd/options/gate_options.h"

#include <string.h>

#include "cmd/options/amount_setters.h"
#include "ui/c2c/line_table.h"
#include "ui/format/phrases.h"
#include "util/base/scoped.h"
#include "util/base/word_list.h"

static bool add_condition(struct gate_condition *condition, const char *word, struct error *err)
{
	static const char name[] = "false-sharing";
	const char *colon = strchrnul(word, ':');

	if (!strcmp(word, "inconclusive")) {
		condition->inconclusive = true;
		return true;
	}
	if (colon != word + strlen(name) || strncmp(word, name, strlen(name)) != 0)
		return error_set(err, "'%s' is not %s, %s:PERCENT or inconclusive", word, name,
				 name);
	condition->false_sharing = true;
	condition->share = 0;
	return !*colon || option_set_percentage(&condition->share, colon + 1, err);
}

static bool set_conditions(void *field, const char *value, struct error *err)
{
	SCOPED(word_list) list = { 0 };

	word_list_split(&list, value);
	ARRAY_FOR_EACH(word, &list.words)
		if (!add_condition(field, *word, err))
			return false;
	return list.words.count || error_set(err, "the list is empty");
}

static bool add_exemption(void *field, const char *value, struct error *err)
{
	if (!*value)
		return error_set(err, "the pattern is empty");
	ARRAY_PUSH(&((struct exemptions *)field)->list, (struct exemption){ value });
	return true;
}

static bool add_baseline(void *field, const char *value, struct error *err)
{
	return baseline_read(field, value, err);
}

const struct option_spec gate_option_specs[] = {
	{ "fail-on", 0, "LIST",
	  "exit with 3 on 'false-sharing' ('false-sharing:5': from 5% on), with 4 on 'inconclusive'",
	  set_conditions, offsetof(struct gate_options, condition) },
	{ "ignore", 0, "PATTERN",
	  "exempt from --fail-on a key, or lines whose data, type, function or file match; repeatable",
	  add_exemption, offsetof(struct gate_options, exemptions) },
	{ "baseline", 0, "FILE", "exempt from --fail-on the findings whose keys FILE lists",
	  add_baseline, offsetof(struct gate_options, baseline) },
	{ NULL },
};

struct offenders {
	size_t count, first_line;
	double share;
};

static void consider(struct offenders *offenders, struct gate_options *options,
		     const struct findings *findings, const struct finding *finding)
{
	bool counted = false;

	if (baseline_accepts(&options->baseline, finding->key) ||
	    !options->condition.false_sharing ||
	    !verdict_has_false_sharing(finding->total->verdict))
		return;
	for (const size_t *line = finding->lines; line < finding->lines + finding->line_count;
	     line++) {
		if (exemptions_cover(&options->exemptions, findings, *line))
			continue;
		if (!counted && !offenders->count++)
			offenders->first_line = *line;
		counted = true;
		offenders->share += findings->lines[*line].contended_share;
	}
}

/* @why_inconclusive is NULL if the report could see. */
static void conclude(const struct gate_options *options, const struct offenders *offenders,
		     const struct findings *findings, const char *what,
		     const char *why_inconclusive, struct invocation *call)
{
	SCOPED(line_names) names = { findings };
	SCOPED(arena) arena = { 0 };

	if (offenders->count && offenders->share >= options->condition.share) {
		call->status = STATUS_GATE;
		notes_warn(call->notes,
			   "--fail-on: %s in %s with %s of samples, first of all in %s (key %s).",
			   what, words_count(&arena, offenders->count, "finding"),
			   words_share(&arena, offenders->share),
			   line_names_data(&names, offenders->first_line),
			   findings_of_line(findings, offenders->first_line)->key);
	} else if (why_inconclusive && options->condition.inconclusive) {
		call->status = STATUS_INCONCLUSIVE;
		notes_warn(call->notes, "--fail-on: inconclusive. %s", why_inconclusive);
	} else if (why_inconclusive) {
		notes_warn(
			call->notes,
			"--fail-on could not see, so passing it proves little; add 'inconclusive' to fail here. %s",
			why_inconclusive);
	}
}

static bool is_armed(const struct gate_options *options, struct notes *notes)
{
	if (!options->condition.false_sharing &&
	    (options->exemptions.list.count || options->baseline.keys.count))
		notes_warn(
			notes,
			"--ignore and --baseline have no effect without --fail-on false-sharing.");
	return options->condition.false_sharing || options->condition.inconclusive;
}

void gate_options_judge(struct gate_options *options, const struct findings *findings,
			struct invocation *call)
{
	struct offenders offenders = { 0 };

	if (!is_armed(options, call->notes))
		return;
	for (size_t i = 0; i < findings->finding_count; i++)
		consider(&offenders, options, findings, &findings->list[i]);
	ARRAY_FOR_EACH(exemption, &options->exemptions.list)
		if (!exemption->used)
			notes_remark(call->notes, "--ignore '%s' matches no false sharing.",
				     exemption->pattern);
	baseline_remark_on_unseen(&options->baseline, call->notes);
	conclude(options, &offenders, findings, "false sharing", findings->why_inconclusive, call);
}

static bool is_regression(const struct diff_entry *entry)
{
	return entry->change == CHANGE_NEW || entry->change == CHANGE_WORSE ||
	       (entry->change == CHANGE_SAME && entry->before && entry->after &&
		!verdict_has_false_sharing(entry->before->total->verdict));
}

void gate_options_judge_diff(struct gate_options *options, const struct diff *diff,
			     struct invocation *call)
{
	const char *why = diff->after->why_inconclusive;
	struct offenders offenders = { 0 };
	SCOPED(arena) arena = { 0 };

	if (!is_armed(options, call->notes))
		return;
	for (size_t i = 0; i < diff->entry_count; i++)
		if (is_regression(&diff->entries[i]))
			consider(&offenders, options, diff->after, diff->entries[i].after);
	if (!why && diff->inconclusive)
		why = arena_printf(&arena, "%s.", diff->inconclusive);
	/* Without the word, a diff that cannot be decided is an error, not a pass. */
	if (diff->inconclusive && !options->condition.inconclusive)
		why = NULL;
	conclude(options, &offenders, diff->after, "new or worse false sharing", why, call);
}

void gate_options_fini(struct gate_options *options)
{
	ARRAY_FREE(&options->exemptions.list);
	baseline_fini(&options->baseline);
}
