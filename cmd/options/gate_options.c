// SPDX-License-Identifier: GPL-2.0-only
#include "cmd/options/gate_options.h"

#include <string.h>

#include "cmd/options/amount_setters.h"
#include "ui/c2c/line_table.h"
#include "ui/format/phrases.h"
#include "util/base/scoped.h"

enum {
	FEW_SAMPLES = 100
};

static bool set_condition(void *field, const char *value, struct error *err)
{
	static const char name[] = "false-sharing";
	const char *colon = strchrnul(value, ':');
	struct gate_condition *condition = field;

	if (colon != value + strlen(name) || strncmp(value, name, strlen(name)) != 0)
		return error_set(err, "'%s' is not %s or %s:PERCENT", value, name, name);
	condition->given = true;
	condition->share = 0;
	return !*colon || option_set_percentage(&condition->share, colon + 1, err);
}

static bool add_exemption(void *field, const char *value, struct error *err)
{
	if (!*value)
		return error_set(err, "the pattern is empty");
	ARRAY_PUSH(&((struct exemptions *)field)->list, (struct exemption){ value });
	return true;
}

const struct option_spec gate_option_specs[] = {
	{ "fail-on", 0, "WHAT",
	  "exit with 3 on 'false-sharing', or with 'false-sharing:5' from 5% of the samples on",
	  set_condition, offsetof(struct gate_options, condition) },
	{ "ignore", 0, "PATTERN",
	  "exempt from --fail-on the lines whose data, type, function or file match; repeatable",
	  add_exemption, offsetof(struct gate_options, exemptions) },
	{ NULL },
};

struct offenders {
	size_t count, first;
	double share;
};

static void consider(struct offenders *offenders, struct gate_options *options,
		     const struct findings *findings, size_t line)
{
	if (!verdict_has_false_sharing(findings->lines[line].verdict) ||
	    exemptions_cover(&options->exemptions, findings, line))
		return;
	if (!offenders->count++)
		offenders->first = line;
	offenders->share += findings->lines[line].share;
}

static void conclude(const struct gate_options *options, const struct offenders *offenders,
		     const struct findings *findings, const char *what, struct invocation *call)
{
	uint64_t samples = counts_get(&findings->summary, COUNTER_SAMPLES);
	SCOPED(line_names) names = { findings };
	SCOPED(arena) arena = { 0 };

	if (offenders->count && offenders->share >= options->condition.share) {
		call->status = STATUS_GATE;
		notes_warn(call->notes,
			   "--fail-on: %s in %s with %s of samples, first of all in %s.", what,
			   words_count(&arena, offenders->count, "cache line"),
			   words_share(&arena, offenders->share),
			   line_names_data(&names, offenders->first));
	} else if (samples < FEW_SAMPLES) {
		notes_warn(call->notes,
			   "--fail-on had only %s to go by, so passing it proves little.",
			   words_count(&arena, samples, "sample"));
	}
}

static bool is_armed(const struct gate_options *options, struct notes *notes)
{
	if (!options->condition.given && options->exemptions.list.count)
		notes_warn(notes, "--ignore has no effect without --fail-on.");
	return options->condition.given;
}

void gate_options_judge(struct gate_options *options, const struct findings *findings,
			struct invocation *call)
{
	struct offenders offenders = { 0 };

	if (!is_armed(options, call->notes))
		return;
	for (size_t line = 0; line < findings->line_count; line++)
		consider(&offenders, options, findings, line);
	ARRAY_FOR_EACH(exemption, &options->exemptions.list)
		if (!exemption->used)
			notes_remark(call->notes, "--ignore '%s' matches no false sharing.",
				     exemption->pattern);
	conclude(options, &offenders, findings, "false sharing", call);
}

static bool is_regression(const struct diff_entry *entry)
{
	return entry->change == CHANGE_NEW || entry->change == CHANGE_WORSE ||
	       (entry->change == CHANGE_SAME && entry->before.line_count &&
		!entry->before.falsely_shared);
}

void gate_options_judge_diff(struct gate_options *options, const struct diff *diff,
			     struct invocation *call)
{
	struct offenders offenders = { 0 };

	if (!is_armed(options, call->notes))
		return;
	for (size_t i = 0; i < diff->entry_count; i++) {
		const struct diff_entry *entry = &diff->entries[i];

		for (size_t j = 0; is_regression(entry) && j < entry->after.line_count; j++)
			consider(&offenders, options, diff->after, entry->after.lines[j]);
	}
	conclude(options, &offenders, diff->after, "new or worse false sharing", call);
}

void gate_options_fini(struct gate_options *options)
{
	ARRAY_FREE(&options->exemptions.list);
}
