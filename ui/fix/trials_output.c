// SPDX-License-Identifier: GPL-2.0-only
#include "ui/fix/trials_output.h"

#include <math.h>

#include "ui/fix/lines_text.h"
#include "ui/format/json.h"
#include "ui/format/notes_text.h"
#include "ui/format/table_json.h"
#include "util/base/scoped.h"

enum {
	INDENT = 3
};

static const struct outcome_words {
	const char *name, *title;
	enum style style;
} outcomes[] = {
	[TRIAL_FASTER] = { "faster", "FASTER", STYLE_GOOD },
	[TRIAL_SLOWER] = { "slower", "SLOWER", STYLE_BAD },
	[TRIAL_NO_DIFFERENCE] = { "no-difference", "NO DIFFERENCE", STYLE_STRONG },
	[TRIAL_BUILD_FAILED] = { "build-failed", "BUILD FAILED", STYLE_BAD },
	[TRIAL_RUN_FAILED] = { "run-failed", "RUN FAILED", STYLE_BAD },
	[TRIAL_OUT_OF_TIME] = { "out-of-time", "OUT OF TIME", STYLE_STRONG },
};

static void draw_sentence(struct sheet *sheet, const char *label, const char *text)
{
	if (!text)
		return;
	sheet_pad(sheet, INDENT);
	sheet_add(sheet, STYLE_STRONG, label);
	sheet_wrap(sheet, STYLE_PLAIN, text);
}

static void draw_measurement(struct sheet *sheet, const struct trials *trials,
			     const struct patch_trial *trial)
{
	static const char *const contention[] = {
		[CONTENTION_UNKNOWN] =
			"A second recording could not tell whether the false sharing has gone.",
		[CONTENTION_GONE] = "A second recording shows that the false sharing has gone.",
		[CONTENTION_REMAINS] = "A second recording still shows false sharing.",
	};
	const struct speedup *speedup = &trial->speedup;
	int decimals = (int)MAX(0, 2 - floor(log10(MIN(speedup->before, speedup->after))));
	const char *unit = trials->metric ? "" : " s";
	SCOPED_FREE char *text = xasprintf("%s %.*f%s -> %.*f%s, in %zu pairs of runs. %s",
					   trials->metric ? "The metric:" : "Wall time:", decimals,
					   speedup->before, unit, decimals, speedup->after, unit,
					   speedup->pairs, contention[trial->contention]);

	sheet_paragraph(sheet, INDENT, STYLE_PLAIN, text);
}

static void draw_trial(struct sheet *sheet, const struct trials *trials,
		       const struct patch_trial *trial)
{
	const struct speedup *speedup = &trial->speedup;

	if (trial->finding)
		sheet_printf(sheet, STYLE_STRONG, "%zu. ", trial->finding);
	sheet_add(sheet, outcomes[trial->outcome].style, outcomes[trial->outcome].title);
	if (speedup->pairs)
		sheet_printf(sheet, STYLE_PLAIN,
			     "   speedup %.2fx   (%.2fx to %.2fx, with 99%% confidence)",
			     speedup->ratio, speedup->low, speedup->high);
	sheet_end_row(sheet);
	if (speedup->pairs)
		draw_measurement(sheet, trials, trial);
	draw_sentence(sheet, "Why: ", trial->failure);
	if (trial->output && *trial->output)
		lines_draw(sheet, 2 * INDENT, trial->output);
	draw_sentence(sheet, "Fix: ", trial->advice);
	if (!trial->finding)
		return;
	sheet_end_row(sheet);
	lines_draw(sheet, INDENT, trial->patch);
}

void trials_print(const struct printer *printer, const struct trials *trials)
{
	SCOPED(sheet) sheet = printer_sheet(printer);

	if (trials->why_empty)
		sheet_paragraph(&sheet, 0, STYLE_PLAIN, trials->why_empty);
	ARRAY_FOR_EACH(trial, &trials->tried) {
		if (sheet.rows.count)
			sheet_end_row(&sheet);
		draw_trial(&sheet, trials, trial);
	}
	ARRAY_FOR_EACH(finding, &trials->unpatched) {
		if (sheet.rows.count)
			sheet_end_row(&sheet);
		sheet_printf(&sheet, STYLE_STRONG, "%zu. NO PATCH   ", finding->finding);
		sheet_add(&sheet, STYLE_PLAIN, finding->key);
		sheet_end_row(&sheet);
		draw_sentence(&sheet, "Why: ", finding->why);
		draw_sentence(&sheet, "Fix: ", finding->advice);
	}
	notes_draw(&sheet, trials->notes, NOTE_REMARK);
	printer_flush(printer, &sheet);
}

static void write_trial(struct json *json, const struct patch_trial *trial)
{
	const struct speedup *speedup = &trial->speedup;

	json_break(json);
	json_begin_object(json, NULL);
	if (trial->finding)
		json_u64(json, "finding", trial->finding);
	else
		json_null(json, "finding");
	json_string(json, "key", trial->key);
	json_string(json, "outcome", outcomes[trial->outcome].name);
	json_double(json, "speedup", speedup->pairs ? speedup->ratio : NAN);
	json_double(json, "low", speedup->pairs ? speedup->low : NAN);
	json_double(json, "high", speedup->pairs ? speedup->high : NAN);
	json_double(json, "before", speedup->pairs ? speedup->before : NAN);
	json_double(json, "after", speedup->pairs ? speedup->after : NAN);
	json_u64(json, "pairs", speedup->pairs);
	if (trial->contention == CONTENTION_UNKNOWN)
		json_null(json, "still_contended");
	else
		json_bool(json, "still_contended", trial->contention == CONTENTION_REMAINS);
	json_string(json, "failure", trial->failure);
	json_string(json, "output", trial->output);
	json_string(json, "advice", trial->advice);
	json_string(json, "patch", trial->patch);
	json_end_object(json);
}

void trials_write_json(FILE *out, const struct trials *trials)
{
	struct json json = { out };

	json_begin_object(&json, NULL);
	json_u64(&json, "schema", JSON_SCHEMA);
	json_begin_array(&json, "fixes");
	ARRAY_FOR_EACH(trial, &trials->tried)
		write_trial(&json, trial);
	json_end_array(&json);
	json_begin_array(&json, "unpatched");
	ARRAY_FOR_EACH(finding, &trials->unpatched) {
		json_break(&json);
		json_begin_object(&json, NULL);
		json_u64(&json, "finding", finding->finding);
		json_string(&json, "key", finding->key);
		json_string(&json, "why", finding->why);
		json_string(&json, "advice", finding->advice);
		json_end_object(&json);
	}
	json_end_array(&json);
	json_string(&json, "why_empty", trials->why_empty);
	json_notes(&json, trials->notes);
	json_end_object(&json);
}
