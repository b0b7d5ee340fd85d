// SPDX-License-Identifier: GPL-2.0-only
#include <signal.h>
#include <time.h>

#include "cmd/c2c_analysis.h"
#include "cmd/live_recording.h"
#include "cmd/options/amount_setters.h"
#include "cmd/options/output_options.h"
#include "cmd/options/record_options.h"
#include "ui/c2c/findings_json.h"
#include "ui/c2c/findings_text.h"
#include "ui/c2c/live_browser.h"
#include "util/base/clock.h"
#include "util/base/scoped.h"

enum {
	DEFAULT_TOP = 10
};

static const uint64_t default_interval_ns = 3 * (uint64_t)NS_PER_SECOND;
static const uint64_t shortest_interval_ns = NS_PER_SECOND / 10;

struct top_options {
	uint64_t interval_ns;
	size_t top;
};

struct settings {
	struct record_options record;
	struct top_options top;
	struct c2c_analysis_options analysis;
	struct output_options output;
};

/* The findings of one interval. */
struct interval {
	int fd;
	char path[32];
	struct c2c_analysis_options options;
	struct c2c_analysis analysis;
};

struct top_session {
	const struct settings *settings;
	struct live_recording live;
	struct interval *latest; /* NULL before the first */
	struct notes notes; /* of the latest */
	struct live_findings shown;
	char status[32];
	bool failed;
	struct error failure;
};

static void interval_free(struct interval *interval)
{
	if (!interval)
		return;
	c2c_analysis_fini(&interval->analysis);
	close(interval->fd);
	free(interval);
}

static void top_session_fini(struct top_session *session)
{
	live_recording_fini(&session->live);
	interval_free(session->latest);
	notes_fini(&session->notes);
}

/* On failure, the interval before stays the latest. */
static bool analyse(struct top_session *session, struct live_part part, struct error *err)
{
	struct interval *interval = xcalloc(1, sizeof(*interval));

	interval->fd = part.fd;
	snprintf(interval->path, sizeof(interval->path), "/proc/self/fd/%d", part.fd);
	interval->options = session->settings->analysis;
	interval->options.input.path = interval->path;
	notes_fini(&session->notes);
	ARRAY_FOR_EACH(note, &session->live.warnings.list)
		notes_warn(&session->notes, "%s", note->text);
	if (part.dropped)
		notes_warn(&session->notes, "Intervals before this one were not looked at: %u.",
			   part.dropped);
	if (!c2c_analysis_run(&interval->analysis, &interval->options, NULL, &session->notes,
			      err)) {
		interval_free(interval);
		return false;
	}
	interval->analysis.source.findings.file = NULL;
	interval_free(session->latest);
	session->latest = interval;
	session->shown.findings = &interval->analysis.source.findings;
	return true;
}

/* Returns whether there are new findings, or else the recording has just ended or failed. */
static bool advance(struct top_session *session, bool wait)
{
	struct live_part part;
	struct tm local;

	if (session->live.ended || session->failed)
		return false;
	session->failed = !live_recording_next(&session->live, wait, &part, &session->failure) ||
			  (part.fd >= 0 && !analyse(session, part, &session->failure));
	if (session->failed || session->live.ended)
		snprintf(session->status, sizeof(session->status), "%s",
			 session->failed ? "Failed (q tells why)" : "Ended");
	else if (part.fd >= 0)
		strftime(session->status, sizeof(session->status), "%T",
			 localtime_r(&(time_t){ time(NULL) }, &local));
	return part.fd >= 0 || session->live.ended || session->failed;
}

static bool poll_for_news(void *session)
{
	return advance(session, false);
}

static bool browse(struct top_session *session, struct output *output, struct error *err)
{
	const struct settings *settings = session->settings;

	fputs("memprof: sampling the first interval\n", stderr);
	advance(session, true);
	session->shown.status = session->status;
	session->shown.update = poll_for_news;
	session->shown.context = session;
	return !session->latest ||
	       live_findings_browse(&session->shown,
				    settings->top.top ? settings->top.top : DEFAULT_TOP,
				    settings->record.request.call_graph, &output->bar, err);
}

/* A string in JSON has no raw line break, so all of them are white space. */
static void print_json_line(const struct findings *findings, size_t top, bool callers)
{
	SCOPED_FREE char *text = NULL;
	size_t size = 0;
	FILE *memory = alloc_checked(open_memstream(&text, &size));

	findings_write_json(memory, findings, top, (struct json_extras){ callers });
	fclose(memory);
	for (char *rest = text, *piece; (piece = strsep(&rest, "\n"));)
		fputs(piece, stdout);
	putchar('\n');
}

static void print_latest(struct top_session *session, const struct output *output)
{
	size_t top = session->settings->top.top;
	bool callers = session->settings->record.request.call_graph;

	if (output->format == FORMAT_JSON) {
		print_json_line(session->shown.findings, top ? top : SIZE_MAX, callers);
		return;
	}
	printf("--- %s\n", session->status);
	findings_print(&output->printer, session->shown.findings, top ? top : DEFAULT_TOP,
		       (struct finding_extras){ .callers = callers });
	putchar('\n');
	fflush(stdout);
	/* The recorder's warnings are said once. */
	command_flush_warnings(&session->notes);
	notes_fini(&session->live.warnings);
}

static volatile sig_atomic_t recorder_to_signal;

/* The last interval is still reported. What comes from the terminal reaches the recorder too. */
static void pass_on_signal(int number, siginfo_t *info, void *context UNUSED)
{
	if (recorder_to_signal && info->si_code != SI_KERNEL)
		kill(recorder_to_signal, number);
}

static bool print_each(struct top_session *session, struct output *output, struct error *err)
{
	const struct sigaction pass_on = { .sa_sigaction = pass_on_signal,
					   .sa_flags = SA_SIGINFO | SA_RESTART };
	bool written = true;

	recorder_to_signal = session->live.recorder;
	sigaction(SIGINT, &pass_on, NULL);
	sigaction(SIGTERM, &pass_on, NULL);
	output->paged = false;
	output_begin(output);
	while (written && advance(session, true) && !session->live.ended && !session->failed) {
		print_latest(session, output);
		written = command_flush_output(err);
	}
	recorder_to_signal = 0;
	return written;
}

/*
 * A software sampler keeps to its budget by sampling in windows. The usual budget gives the default
 * interval just enough samples, so a shorter one gets more; below a second, no windows at all.
 */
static double overhead_for(uint64_t interval_ns)
{
	static const double usual = 0.02, unlimited = 1;

	if (interval_ns >= default_interval_ns)
		return 0;
	return interval_ns < NS_PER_SECOND ? unlimited : usual * default_interval_ns / interval_ns;
}

static bool complete_settings(struct settings *settings, const struct invocation *call,
			      struct error *err)
{
	struct record_request *request = &settings->record.request;

	if (!record_options_complete(&settings->record, call, err))
		return false;
	if (!request->command && !request_attaches(request) && !request_is_cpu_wide(request))
		return error_usage(
			err, "nothing to watch: give a command, --pid, --tid, --cgroup or -a");
	if (request->output) {
		error_usage(err, "top keeps no recording, so it takes no -o");
		return error_remedy(err, "to keep one, use 'memprof record --switch-output'");
	}
	if (!settings->top.interval_ns)
		settings->top.interval_ns = default_interval_ns;
	if (settings->top.interval_ns < shortest_interval_ns)
		return error_usage(err, "--interval is at least 0.1 seconds");
	if (!request->overhead)
		request->overhead = overhead_for(settings->top.interval_ns);
	request->no_build_cache = request->no_thread_times = true;
	return true;
}

static bool run(struct invocation *call, struct error *err)
{
	static const enum command_streams streams[] = {
		[FORMAT_JSON] = STREAMS_OUTPUT_TO_STDERR, [FORMAT_BROWSER] = STREAMS_NOWHERE
	};
	struct settings *settings = call->settings;
	SCOPED(output) output = { 0 };
	SCOPED(top_session) session = { settings };

	output_init(&output, &settings->output);
	if (!complete_settings(settings, call, err) ||
	    !live_recording_start(&session.live, &settings->record.request,
				  settings->top.interval_ns, streams[output.format], err) ||
	    !(output.format == FORMAT_BROWSER ? browse : print_each)(&session, &output, err))
		return false;
	ARRAY_FOR_EACH(note, &session.live.warnings.list)
		notes_warn(call->notes, "%s", note->text);
	if (session.live.command_status) {
		notes_warn(call->notes, "The command failed, with status %d.",
			   session.live.command_status);
		call->status = STATUS_FAILED;
	}
	if (session.failed)
		*err = session.failure;
	return !session.failed;
}

static void settings_fini(void *context)
{
	struct settings *settings = context;

	record_options_fini(&settings->record);
	filter_options_fini(&settings->analysis.filter);
}

static const struct option_spec top_option_specs[] = {
	{ "interval", 0, "SECONDS", "judge the samples of this much time at once (default 3)",
	  option_set_seconds, offsetof(struct top_options, interval_ns) },
	{ "top", 0, "N", "show the first N findings (default 10; json: all), or 'all'",
	  option_set_top, offsetof(struct top_options, top) },
	{ 0 },
};

static const struct option_group groups[] = {
	{ "Findings", top_option_specs, offsetof(struct settings, top) },
	{ "Findings", contention_option_specs, offsetof(struct settings, analysis.contention) },
	{ "Recording", record_option_specs, offsetof(struct settings, record) },
	{ "Output", plain_output_option_specs, offsetof(struct settings, output) },
	{ "Symbols", symbol_option_specs, offsetof(struct settings, analysis.symbols) },
	{ 0 },
};

const struct command top_command = {
	.name = "top",
	.summary = "show the cache lines that threads fight over, live",
	.operands = "[-- COMMAND [ARG...]]",
	.example = "memprof top --pid 812",
	.groups = groups,
	.order = OPTIONS_FIRST,
	.settings_size = sizeof(struct settings),
	.run = run,
	.settings_fini = settings_fini,
};
