// SPDX-License-Identifier: GPL-2.0-only
#include "util/fix/trial/bench.h"

#include <errno.h>
#include <fcntl.h>
#include <math.h>
#include <sys/stat.h>

#include "util/base/clock.h"
#include "util/base/file.h"
#include "util/base/scoped.h"

enum {
	MAX_SEARCHED_BYTES = 16 << 20
};

static void announce(const struct bench *bench, const char *step, unsigned done, unsigned total)
{
	if (bench->options->announce)
		bench->options->announce(step, done, total);
}

static bool compile_metric(struct bench *bench, struct error *err)
{
	int failure = regcomp(&bench->metric, bench->options->metric, REG_EXTENDED | REG_NEWLINE);
	char why[128];

	bench->has_metric = !failure;
	if (!failure)
		return true;
	regerror(failure, &bench->metric, why, sizeof(why));
	return error_usage(err, "--metric is no extended regular expression: %s", why);
}

static bool names_folder(const char *text, const char *folder)
{
	for (const char *at = text; (at = strstr(at, folder)); at++)
		if (strchr("/ \"';", at[strlen(folder)]))
			return true;
	return false;
}

bool bench_open(struct bench *bench, const struct bench_options *options, struct notes *notes,
		struct error *err)
{
	struct workspace *workspace = &bench->workspace;

	bench->options = options;
	if ((options->metric && !compile_metric(bench, err)) ||
	    !workspace_open(workspace, options->budget_ns, notes, err))
		return false;
	bool names_original = names_folder(options->build, workspace->original);

	for (char *const *word = options->command; *word; word++)
		names_original |= names_folder(*word, workspace->original);
	if (names_original) {
		error_usage(err, "the build or the command names %s, but must stay in a copy of it",
			    workspace->original);
		return error_remedy(err, "give paths relative to the current folder");
	}
	/* Both copies would build into it. */
	unsetenv("CARGO_TARGET_DIR");
	/* Names of one length give both programs the same strings and stack offsets. */
	bench->copies[SIDE_BEFORE] = workspace_path(workspace, "old");
	bench->copies[SIDE_AFTER] = workspace_path(workspace, "new");
	return true;
}

static bool apply_patch(struct bench *bench, const char *copy, const char *patch, struct error *err)
{
	const char *path = workspace_path(&bench->workspace, "fix.patch");
	const char *command[] = { "patch", "--binary", "--force", "-p1", "-i", path, NULL };
	SCOPED_CLOSE int fd = open(path, O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0600);

	if (fd < 0 || !file_write_all(fd, patch, strlen(patch)))
		return error_system(err, errno, "cannot write %s", path);
	return workspace_run(&bench->workspace, copy, command, NULL, err) ||
	       error_prefix(err, "the patch does not apply");
}

/* When a program outside the copies was last written; 0 for any other. */
static int64_t outside_program_time(const struct bench *bench)
{
	const char *program = bench->options->command[0];
	bool is_outside = *program == '/' || !strncmp(program, "../", strlen("../"));
	SCOPED_FREE char *path =
		xasprintf("%s/%s", *program == '/' ? "" : bench->copies[0], program);
	struct stat status;

	return is_outside && !stat(path, &status) ?
		       (int64_t)status.st_ctim.tv_sec * NS_PER_SECOND + status.st_ctim.tv_nsec :
		       0;
}

bool bench_build(struct bench *bench, enum bench_side side, const char *patch, struct error *err)
{
	const char *command[] = { "sh", "-c", bench->options->build, NULL };
	const char *copy = bench->copies[side];
	int64_t written = outside_program_time(bench);

	announce(bench, patch ? "Building with the patch" : "Building a copy", 0, 0);
	if (!workspace_copy(&bench->workspace, copy, err) ||
	    (patch && !apply_patch(bench, copy, patch, err)))
		return false;
	if (!workspace_run(&bench->workspace, copy, command, NULL, err))
		return error_prefix(err, "the build failed");
	return outside_program_time(bench) == written ||
	       error_set(err,
			 "the build writes %s, outside the folder, so both builds would be one "
			 "program",
			 bench->options->command[0]);
}

/* Takes "1,234.5" too, but not "1,5", whose comma may be a decimal one. */
static bool parse_figure(const char *text, double *figure)
{
	SCOPED_FREE char *digits = xstrdup(text);
	char *to = digits, *end;

	for (const char *from = text; *from; from++)
		if (*from != ',' || strspn(from + 1, "0123456789") != 3)
			*to++ = *from;
	*to = 0;
	*figure = strtod(digits, &end);
	return !end[strspn(end, " \t\r")] && isfinite(*figure) && *figure > 0;
}

static bool read_metric(struct bench *bench, double *figure, struct error *err)
{
	SCOPED_FREE char *output = workspace_output(&bench->workspace, MAX_SEARCHED_BYTES);
	size_t group = bench->metric.re_nsub > 0;
	SCOPED_FREE char *last = NULL;
	regmatch_t match[2];

	for (char *rest = output, *line; (line = strsep(&rest, "\n"));) {
		if (regexec(&bench->metric, line, COUNT_OF(match), match, 0) ||
		    match[group].rm_so < 0)
			continue;
		free(last);
		last = xstrndup(line + match[group].rm_so, match[group].rm_eo - match[group].rm_so);
	}
	if (!last)
		return error_set(err, "--metric matches nothing in the command's output");
	if (parse_figure(last, figure))
		return true;
	error_set(err, "--metric gives '%.80s', which is no number above 0", last);
	return error_remedy(err, "put parentheses around the number, as in 'took ([0-9.]+) ms'");
}

bool bench_measure(struct bench *bench, enum bench_side side, double *figure, struct error *err)
{
	if (!workspace_run(&bench->workspace, bench->copies[side],
			   (const char *const *)bench->options->command, figure, err))
		return error_prefix(err, "the %scommand failed",
				    side == SIDE_AFTER ? "patched " : "");
	return !bench->has_metric || read_metric(bench, figure, err);
}

const char *bench_record(struct bench *bench, enum bench_side side, bool densely, struct error *err)
{
	const char *file =
		workspace_path(&bench->workspace, side == SIDE_AFTER ? "new.data" : "old.data");
	SCOPED_FREE char *self = xasprintf("/proc/%d/exe", getpid());
	const char *start[] = { self, "c2c", "record", "--heap", "-N", "-o", file };
	SCOPED_ARRAY ARRAY(const char *) command = { 0 };

	announce(bench, densely ? "Recording again, more densely" : "Recording", 0, 0);
	for (size_t i = 0; i < COUNT_OF(start); i++)
		ARRAY_PUSH(&command, start[i]);
	if (densely)
		ARRAY_PUSH(&command, "--freq=10000");
	ARRAY_PUSH(&command, "--");
	for (char *const *word = bench->options->command; *word; word++)
		ARRAY_PUSH(&command, *word);
	ARRAY_PUSH(&command, NULL);
	if (workspace_run(&bench->workspace, bench->copies[side], command.items, NULL, err))
		return file;
	error_prefix(err, "the recording failed");
	return NULL;
}

/* The sides take turns to go first, so that neither always finds the caches warm. */
static bool measure_pair(struct bench *bench, bool after_first, struct measured_pair *pair,
			 struct error *err)
{
	return (!after_first || bench_measure(bench, SIDE_AFTER, &pair->after, err)) &&
	       bench_measure(bench, SIDE_BEFORE, &pair->before, err) &&
	       (after_first || bench_measure(bench, SIDE_AFTER, &pair->after, err));
}

/* The number of pairs never depends on what they show: stopping at a good moment would fake gains.
 */
bool bench_compare(struct bench *bench, double share, struct speedup *speedup, struct error *err)
{
	const struct workspace *workspace = &bench->workspace;
	uint64_t start_ns = clock_ns(CLOCK_MONOTONIC);
	double allowed_ns =
		share * (workspace->deadline_ns - MIN(start_ns, workspace->deadline_ns));
	SCOPED_ARRAY ARRAY(struct measured_pair) pairs = { 0 };

	while (pairs.count < bench->options->pairs) {
		double spent_ns = clock_ns(CLOCK_MONOTONIC) - start_ns;
		bool has_enough = pairs.count >= SPEEDUP_MIN_PAIRS;
		struct measured_pair pair;

		if (has_enough && spent_ns + spent_ns / pairs.count > allowed_ns)
			break;
		announce(bench, "Timing old and new", pairs.count, bench->options->pairs);
		if (measure_pair(bench, pairs.count % 2, &pair, err))
			ARRAY_PUSH(&pairs, pair);
		else if (has_enough && workspace->is_out_of_time)
			break;
		else
			return false;
	}
	*speedup = speedup_of(pairs.items, pairs.count, bench->options->higher_is_better);
	return true;
}

void bench_fini(struct bench *bench)
{
	workspace_fini(&bench->workspace);
	if (bench->has_metric)
		regfree(&bench->metric);
	bench->has_metric = false;
}
