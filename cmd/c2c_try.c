// SPDX-License-Identifier: GPL-2.0-only
#include <errno.h>
#include <sys/stat.h>

#include "cmd/c2c_analysis.h"
#include "cmd/command.h"
#include "cmd/options/amount_setters.h"
#include "cmd/options/output_options.h"
#include "ui/fix/lines_text.h"
#include "ui/fix/trials_output.h"
#include "util/base/clock.h"
#include "util/base/file.h"
#include "util/base/scoped.h"
#include "util/fix/finding_patch.h"
#include "util/fix/trial/bench.h"

enum {
	DEFAULT_PAIRS = 12,
	DEFAULT_BUDGET_SECONDS = 600,
	MAX_SHOWN_BYTES = 4000,
	MAX_PATCH_BYTES = 16 << 20,
};

struct settings {
	struct bench_options bench;
	struct output_options output;
	const char *patch;
	bool double_lines, quiet;
};

/* The findings of one of the two builds. It must not be moved. */
struct recorded_side {
	struct c2c_analysis_options options;
	struct notes notes;
	struct c2c_analysis analysis;
};

static void recorded_side_fini(struct recorded_side *side)
{
	c2c_analysis_fini(&side->analysis);
	filter_options_fini(&side->options.filter);
	notes_fini(&side->notes);
}

struct try_run {
	const struct settings *settings;
	struct bench bench;
	struct recorded_side before;
	struct trials trials;
	struct notes *notes;
	struct arena arena;
};

static void try_run_fini(struct try_run *run)
{
	recorded_side_fini(&run->before);
	bench_fini(&run->bench);
	trials_fini(&run->trials);
	arena_fini(&run->arena);
}

/* A terminal counts the pairs in place; a log gets a line for each step. */
static void announce(const char *step, unsigned done, unsigned total)
{
	if (total && terminal_is_capable(STDERR_FILENO))
		fprintf(stderr, "%smemprof: %s, pair %u of %u\n", done ? "\033[A\033[K" : "", step,
			done + 1, total);
	else if (!done)
		fprintf(stderr, "memprof: %s\n", step);
}

static bool record(struct try_run *run, enum bench_side which, bool densely,
		   struct recorded_side *side, struct error *err)
{
	side->options.input.path = bench_record(&run->bench, which, densely, err);
	side->options.contention.double_lines = run->settings->double_lines;
	return side->options.input.path &&
	       c2c_analysis_run(&side->analysis, &side->options, NULL, &side->notes, err);
}

/* The first run is not timed: it fills the caches, and shows a failure without the recorder's
 * words. */
static bool run_and_record(struct try_run *run, enum bench_side which, struct recorded_side *side,
			   struct error *err)
{
	const struct findings *findings = &side->analysis.source.findings;
	double figure;

	if (!bench_measure(&run->bench, which, &figure, err) ||
	    !record(run, which, false, side, err))
		return false;
	/* A patch that works may leave the program too short to judge. */
	if (findings->source != SOURCE_SOFT || !(findings->doubts & DOUBT_TOO_SHORT))
		return true;
	recorded_side_fini(side);
	*side = (struct recorded_side){ 0 };
	return record(run, which, true, side, err);
}

static const char *changed_name(const struct layout_change *change)
{
	if (change->type && change->kind != CHANGE_ELEMENTS)
		return change->type->name;
	return change->object ? change->object->name : NULL;
}

static bool change_the_same(const struct layout_plan *a, const struct layout_plan *b)
{
	for (size_t i = 0; i < a->count; i++)
		for (size_t j = 0; changed_name(&a->changes[i]) && j < b->count; j++)
			if (changed_name(&b->changes[j]) &&
			    !strcmp(changed_name(&a->changes[i]), changed_name(&b->changes[j])))
				return true;
	return false;
}

static bool has_key(const struct findings *findings, const char *key)
{
	for (size_t i = 0; i < findings->finding_count; i++)
		if (!strcmp(findings->list[i].key, key))
			return true;
	return false;
}

/* A patch changes offsets and may change a key, so a finding on the same declaration counts too. */
static enum contention_left contention_after(struct try_run *run, const struct patch_trial *trial,
					     struct findings_source *after)
{
	struct findings_source *before = &run->before.analysis.source;
	enum contention_left left = after->findings.doubts ? CONTENTION_UNKNOWN : CONTENTION_GONE;

	for (size_t i = 0; i < after->findings.finding_count; i++) {
		const struct finding *finding = &after->findings.list[i];

		if (!verdict_has_false_sharing(finding->total->verdict))
			continue;
		if (!trial->finding || !strcmp(finding->key, trial->key) ||
		    change_the_same(&findings_source_advice(before, trial->finding - 1)->plan,
				    &findings_source_advice(after, i)->plan))
			left = CONTENTION_REMAINS;
		else if (!has_key(&before->findings, finding->key))
			notes_remark(run->notes,
				     "With the patch for finding %zu, another appears: %s.",
				     trial->finding, finding->key);
	}
	if (left == CONTENTION_UNKNOWN)
		notes_remark(run->notes, "The patched program's recording is inconclusive. %s",
			     after->findings.why_inconclusive);
	return left;
}

static const char *last_output(struct try_run *run)
{
	SCOPED_FREE char *output = workspace_output(&run->bench.workspace, MAX_SHOWN_BYTES);

	return arena_strdup(&run->arena, output);
}

static void try_patch(struct try_run *run, struct patch_trial *trial)
{
	const struct workspace *workspace = &run->bench.workspace;
	size_t left = ARRAY_LAST(&run->trials.tried) - trial + 1;
	SCOPED(recorded_side) after = { 0 };
	struct error err;

	trial->outcome = TRIAL_OUT_OF_TIME;
	if (workspace->is_out_of_time || workspace->signal)
		return;
	bool is_built = bench_build(&run->bench, SIDE_AFTER, trial->patch, &err);

	if (is_built && run_and_record(run, SIDE_AFTER, &after, &err)) {
		trial->contention = contention_after(run, trial, &after.analysis.source);
		if (bench_compare(&run->bench, 1.0 / left, &trial->speedup, &err)) {
			trial->outcome = speedup_outcome(&trial->speedup);
			return;
		}
	}
	if (workspace->is_out_of_time)
		return;
	trial->outcome = is_built ? TRIAL_RUN_FAILED : TRIAL_BUILD_FAILED;
	trial->failure = arena_printf(&run->arena, "%s.", err.text);
	trial->output = last_output(run);
}

static bool add_finding(struct try_run *run, size_t position, struct project *project,
			struct error *err)
{
	struct findings_source *source = &run->before.analysis.source;
	const char *key = source->findings.list[position].key;
	const char *advice = findings_source_advice(source, position)->text;
	SCOPED(patch) patch = { 0 };
	SCOPED(buffer) diff = { 0 };
	bool is_patched = finding_patch(&patch, source, position, project, err);

	if (!is_patched && finding_patch_is_broken(err))
		return false;
	if (is_patched)
		patch_write(&patch, &diff);
	ARRAY_FOR_EACH(trial, &run->trials.tried)
		if (is_patched && !strcmp(trial->patch, buffer_text(&diff)))
			is_patched =
				error_set(err, "that of finding %zu is the same", trial->finding);
	if (!is_patched) {
		ARRAY_PUSH(
			&run->trials.unpatched,
			(struct unpatched_finding){ position + 1, key, advice,
						    arena_printf(&run->arena, "%s.", err->text) });
		return true;
	}
	ARRAY_PUSH(&run->trials.tried,
		   (struct patch_trial){ position + 1, key, advice,
					 arena_strdup(&run->arena, buffer_text(&diff)) });
	ARRAY_FOR_EACH(note, &patch.notes.list)
		notes_remark(run->notes, "%s", note->text);
	notes_remark(run->notes, PATCH_REMINDER);
	return true;
}

/* The debug information names the sources in the copy, so the patches are made there. */
static bool make_patches(struct try_run *run, struct error *err)
{
	const struct findings *findings = &run->before.analysis.source.findings;
	SCOPED(project) project = { 0 };

	if (chdir(run->bench.copies[SIDE_BEFORE]))
		return error_system(err, errno, "cannot enter the copy");
	for (size_t i = 0; i < findings->finding_count; i++)
		if (!add_finding(run, i, &project, err))
			return false;
	run->trials.why_empty = findings->finding_count ? NULL : findings->why_empty;
	if (findings->doubts)
		notes_warn(run->notes, "There may be more to fix. %s", findings->why_inconclusive);
	/* They may say why there is nothing to try. Beside a measured gain they are noise. */
	ARRAY_FOR_EACH(note, &run->before.notes.list)
		if (!run->trials.tried.count)
			notes_add(run->notes, note->level, "%s", note->text);
	return true;
}

/* Every byte counts in a patch, also a last line of white space. */
static bool read_patch(struct try_run *run, const char *path, struct error *err)
{
	SCOPED_CLOSE int fd = file_open_regular(path, err);
	struct stat status;

	if (fd < 0)
		return false;
	if (fstat(fd, &status) || !status.st_size || status.st_size > MAX_PATCH_BYTES)
		return error_set(err, "%s is empty, or larger than %d MiB", path,
				 MAX_PATCH_BYTES >> 20);
	char *text = ARENA_NEW(&run->arena, char, status.st_size + 1);

	if (!file_read_at(fd, text, status.st_size, 0))
		return error_system(err, errno, "cannot read %s", path);
	ARRAY_PUSH(&run->trials.tried, (struct patch_trial){ .patch = text });
	return !memchr(text, 0, status.st_size) ||
	       error_set(err, "%s has NUL bytes; save it as UTF-8, not UTF-16", path);
}

static bool prepare(struct try_run *run, struct error *err)
{
	double figure;

	if (bench_build(&run->bench, SIDE_BEFORE, NULL, err) &&
	    (run->settings->patch ? bench_measure(&run->bench, SIDE_BEFORE, &figure, err) :
				    run_and_record(run, SIDE_BEFORE, &run->before, err)))
		return run->settings->patch || make_patches(run, err);
	struct printer printer = { stderr };
	SCOPED(sheet) sheet = printer_sheet(&printer);

	if (!run->bench.workspace.signal)
		lines_draw(&sheet, 0, last_output(run));
	printer_flush(&printer, &sheet);
	return run->bench.workspace.is_out_of_time && error_remedy(err, "raise --budget");
}

static bool complete_options(struct settings *settings, const struct invocation *call,
			     struct error *err)
{
	struct bench_options *bench = &settings->bench;

	if (!bench->build || !call->operand_count) {
		error_usage(err, "give the build with --build, and the command to run after --");
		return error_remedy(err, "for example: memprof c2c try --build make -- ./server");
	}
	if (bench->higher_is_better && !bench->metric)
		return error_usage(err, "--higher-is-better is about --metric, which is missing");
	bench->command = call->operands;
	bench->pairs = bench->pairs ? bench->pairs : DEFAULT_PAIRS;
	if (!bench->budget_ns)
		bench->budget_ns = (uint64_t)DEFAULT_BUDGET_SECONDS * NS_PER_SECOND;
	bench->announce = settings->quiet ? NULL : announce;
	return true;
}

static bool run(struct invocation *call, struct error *err)
{
	struct settings *settings = call->settings;
	SCOPED(try_run) run = { settings, .notes = call->notes,
				.trials = { .metric = settings->bench.metric,
					    .notes = call->notes } };
	SCOPED(output) output = { 0 };

	if (!complete_options(settings, call, err) ||
	    (settings->patch && !read_patch(&run, settings->patch, err)) ||
	    !bench_open(&run.bench, &settings->bench, call->notes, err) || !prepare(&run, err))
		return false;
	ARRAY_FOR_EACH(trial, &run.trials.tried)
		try_patch(&run, trial);
	if (run.bench.workspace.is_out_of_time)
		notes_warn(call->notes, "The time budget ran out; --budget raises it.");
	bench_fini(&run.bench);
	output_init(&output, &settings->output);
	output_begin(&output);
	if (output.format == FORMAT_JSON)
		trials_write_json(stdout, &run.trials);
	else
		trials_print(&output.printer, &run.trials);
	return true;
}

static bool set_pairs(void *field, const char *value, struct error *err)
{
	return option_set_unsigned(field, value, err) &&
	       (*(unsigned *)field >= SPEEDUP_MIN_PAIRS ||
		error_set(err, "an interval needs at least %d pairs", SPEEDUP_MIN_PAIRS));
}

#define FIELD(name) offsetof(struct settings, name)

static const struct option_spec own_specs[] = {
	{ "build", 0, "SHELL", "the shell command that builds the program", option_set_text,
	  FIELD(bench.build) },
	{ "metric", 0, "REGEX", "compare this number in the output, not wall time", option_set_text,
	  FIELD(bench.metric) },
	{ "higher-is-better", 0, NULL, "the metric is a rate, not a cost", option_set_flag,
	  FIELD(bench.higher_is_better) },
	{ "pairs", 0, "N", "time this many pairs of runs (12)", set_pairs, FIELD(bench.pairs) },
	{ "budget", 0, "SECONDS", "take no longer than this in all (600)", option_set_seconds,
	  FIELD(bench.budget_ns) },
	{ "patch", 0, "FILE", "try this patch, not those of c2c fix", option_set_text,
	  FIELD(patch) },
	{ "double-cl", 0, NULL, "keep the data a pair of lines apart", option_set_flag,
	  FIELD(double_lines) },
	{ "quiet", 'q', NULL, "show no progress", option_set_flag, FIELD(quiet) },
	{ 0 },
};

static const struct option_group groups[] = {
	{ "Trial", own_specs, 0 },
	{ "Output", plain_output_option_specs, FIELD(output) },
	{ 0 },
};

const struct command c2c_try_command = {
	.name = "c2c try",
	.summary = "build each patch in a copy of this folder, and measure what it gains",
	.operands = "--build SHELL -- COMMAND [ARG...]",
	.example = "memprof c2c try --build ./compile -- ./server --requests 100000",
	.groups = groups,
	.order = OPTIONS_FIRST,
	.settings_size = sizeof(struct settings),
	.run = run,
};
