// SPDX-License-Identifier: GPL-2.0-only
#include "ui/time/summary_report.h"

#include <inttypes.h>

#include "ui/format/csv.h"
#include "ui/format/phrases.h"
#include "ui/format/profile_json.h"
#include "ui/format/table_json.h"
#include "util/base/scoped.h"

enum {
	SHOWN_SITES = 5
};

static const struct bar_part states[STATE_COUNT] = {
	[STATE_USER] = { "U", "user", STYLE_GOOD },
	[STATE_KERNEL] = { "K", "kernel", STYLE_DATA },
	[STATE_LOCK_WAIT] = { "L", "waiting for locks", STYLE_BAD },
	[STATE_OTHER_WAIT] = { "·", "other waiting", STYLE_FAINT },
	[STATE_RUNNABLE] = { "R", "runnable without a CPU", STYLE_CAUTION },
	[STATE_UNSEEN] = { "?", "not seen", STYLE_SHARED },
};

static const char *const state_keys[STATE_COUNT] = { "user",	   "kernel",   "lock_wait",
						     "other_wait", "runnable", "unseen" };

static const struct {
	const char *name, *title;
} causes[CAUSE_COUNT] = {
	[CAUSE_FALSE_SHARING] = { "false-sharing", "FALSE SHARING" },
	[CAUSE_TRUE_SHARING] = { "true-sharing", "TRUE SHARING" },
	[CAUSE_LOCK_WAITS] = { "lock-waits", "LOCK WAITS" },
	[CAUSE_PAGE_FAULTS] = { "page-faults", "PAGE FAULTS" },
	[CAUSE_TOO_FEW_CPUS] = { "too-few-cpus", "TOO FEW CPUS" },
};

static const char *duration(struct arena *arena, double seconds)
{
	return arena_printf(arena, "%.*f s", seconds < 100 ? 2 : 0, seconds);
}

static void add_cause_heading(struct document *document, const struct summary_view *view,
			      size_t rank)
{
	const struct time_cause *cause = &view->causes[rank];
	struct arena *arena = &document->arena;

	document_heading(document, rank ? STYLE_CAUTION : STYLE_BAD,
			 arena_printf(arena, "%s: %s", rank ? "Also" : "Main cause",
				      causes[cause->kind].title),
			 arena_printf(arena, "%s of the %s", words_share(arena, cause->share),
				      view->has_times ? "threads' working time" : "samples"));
}

static void add_causes(struct document *document, const struct summary_view *view)
{
	if (!view->cause_count) {
		document_heading(document, view->saw_everything ? STYLE_GOOD : STYLE_STRONG,
				 "No cause found", NULL);
		document_paragraph(document, NULL, view->why_no_cause);
	}
	for (size_t i = 0; i < view->cause_count; i++) {
		add_cause_heading(document, view, i);
		document_paragraph(document, NULL, view->causes[i].explanation);
		/* The rest of this very report shows more of the others. */
		if (view->causes[i].kind < CAUSE_PAGE_FAULTS)
			document_paragraph(document, "More: ", view->causes[i].command);
	}
}

/* Time that was not seen is mentioned only where there is some. */
static size_t shown_states(const struct summary_view *view)
{
	return view->all.seconds[STATE_UNSEEN] > 0.005 * time_split_total(&view->all) ?
		       STATE_COUNT :
		       STATE_UNSEEN;
}

static const char *run_in_words(const struct summary_view *view, struct arena *arena)
{
	return arena_printf(arena, "%s over %s%s", words_count(arena, view->all.threads, "thread"),
			    duration(arena, view->elapsed_seconds),
			    view->allowed_cpus ?
				    arena_printf(arena, ", on %s",
						 words_count(arena, view->allowed_cpus, "CPU")) :
				    "");
}

static void add_totals(struct document *document, const struct summary_view *view)
{
	static const struct column columns[] = { { .title = "State", .left_aligned = true },
						 { .title = "Time" },
						 { .title = "Share" } };
	struct arena *arena = &document->arena;
	double total = time_split_total(&view->all);

	document_heading(document, STYLE_STRONG, "Thread time", run_in_words(view, arena));
	document_table(document, columns, COUNT_OF(columns));
	for (size_t state = 0; state < shown_states(view); state++)
		document_row(document,
			     (struct cell[]){
				     cell_text(states[state].title),
				     cell_text(duration(arena, view->all.seconds[state])),
				     cell_text(words_share(
					     arena,
					     total > 0 ? view->all.seconds[state] / total : 0)) });
}

static void add_picture(struct document *document, const struct summary_view *view, size_t top)
{
	bool each = view->thread_count <= top;
	const struct time_split *splits = each ? view->threads : view->pools;
	size_t count = each ? view->thread_count : view->pool_count;
	struct arena *arena = &document->arena;

	document_bars(document, states, shown_states(view));
	for (const struct time_split *split = splits; split < splits + MIN(count, top); split++) {
		double total = time_split_total(split);
		struct stacked_bar bar = {
			each ? arena_printf(arena, "%d %s", split->tid, split->name) :
			       arena_printf(arena, "%zu x %s", split->threads, split->name),
			duration(arena, total)
		};

		for (size_t state = 0; total > 0 && state < STATE_COUNT; state++)
			bar.shares[state] = split->seconds[state] / total;
		document_bar(document, bar);
	}
	if (count > top)
		document_paragraph(document, NULL,
				   arena_printf(arena,
						"Not shown: %s. --top all lists every thread.",
						words_count(arena, count - top, "more pool")));
}

static void add_faults(struct document *document, const struct page_faults *faults)
{
	static const struct column code[] = { { .title = "Share" },
					      { .title = "Function", .left_aligned = true },
					      { .title = "Source", .left_aligned = true } };
	static const struct column memory[] = { { .title = "Share" },
						{ .title = "Memory", .left_aligned = true } };
	struct arena *arena = &document->arena;

	document_heading(document, STYLE_STRONG, "Page faults",
			 arena_printf(arena,
				      "%" PRIu64 ", of which %" PRIu64
				      " read from a disk; about %s in the kernel",
				      faults->count, faults->major,
				      duration(arena, faults->kernel_seconds)));
	if (!faults->advice)
		return;
	if (faults->sites_estimated)
		document_paragraph(
			document, NULL,
			"Without perf events, the places are estimated from where the threads were sampled.");
	if (faults->sites.count)
		document_table(document, code, COUNT_OF(code));
	for (size_t i = 0; i < MIN(faults->sites.count, SHOWN_SITES); i++)
		document_row(document,
			     (struct cell[]){
				     cell_text(words_share(arena, faults->sites.items[i].share)),
				     cell_text(faults->sites.items[i].symbol),
				     cell_text(faults->sites.items[i].srcline) });
	if (faults->memory_count)
		document_table(document, memory, COUNT_OF(memory));
	for (size_t i = 0; i < MIN(faults->memory_count, SHOWN_SITES); i++)
		document_row(
			document,
			(struct cell[]){ cell_text(words_share(arena, faults->memory[i].share)),
					 cell_text(faults->memory[i].data) });
	if (faults->memory_count &&
	    (!strcmp(faults->memory->data, "anon") || !strcmp(faults->memory->data, "[heap]")))
		document_paragraph(document, NULL,
				   "Record with --heap to see where that memory was allocated.");
	document_paragraph(document, "Fix: ", faults->advice);
}

void summary_report_compose(struct document *document, const struct summary_view *view, size_t top)
{
	add_causes(document, view);
	if (!view->has_times)
		return;
	add_totals(document, view);
	add_picture(document, view, top);
	add_faults(document, &view->faults);
}

void summary_report_compose_brief(struct document *document, const struct summary_view *view)
{
	static const char *const titles[STATE_COUNT] = { "user",	"kernel", "locks",
							 "other waits", "no CPU", "not seen" };
	struct arena *arena = &document->arena;
	double total = time_split_total(&view->all);
	SCOPED(buffer) split = { 0 };

	if (total <= 0)
		return;
	for (size_t state = 0; state < STATE_COUNT; state++)
		if (view->all.seconds[state] >= 0.005 * total)
			buffer_printf(&split, "%s%.0f%% %s", split.size ? ", " : "",
				      100 * view->all.seconds[state] / total, titles[state]);
	document_heading(document, STYLE_STRONG,
			 "Thread time:", arena_strdup(arena, buffer_text(&split)));
	/* Contended lines speak for themselves, below. */
	if (!view->cause_count || view->causes[0].kind < CAUSE_LOCK_WAITS)
		return;
	add_cause_heading(document, view, 0);
	document_paragraph(document, NULL, view->causes[0].explanation);
	document_paragraph(document, "More: ", view->causes[0].command);
}

static void write_seconds(struct json *json, const char *key, const struct time_split *split)
{
	json_begin_object(json, key);
	for (size_t state = 0; state < STATE_UNSEEN; state++)
		json_double(json, state_keys[state], split->seconds[state]);
	json_end_object(json);
	json_double(json, "unseen_seconds", split->seconds[STATE_UNSEEN]);
}

static void write_splits(struct json *json, const char *key, const struct time_split *splits,
			 size_t count)
{
	json_break(json);
	json_begin_array(json, key);
	for (const struct time_split *split = splits; split < splits + count; split++) {
		json_break(json);
		json_begin_object(json, NULL);
		json_string(json, "name", split->name);
		if (split->tid) {
			json_i64(json, "pid", split->pid);
			json_i64(json, "tid", split->tid);
		} else {
			json_u64(json, "threads", split->threads);
		}
		write_seconds(json, "seconds", split);
		json_end_object(json);
	}
	json_end_array(json);
}

static void write_faults(struct json *json, const struct page_faults *faults)
{
	json_break(json);
	json_begin_object(json, "page_faults");
	json_u64(json, "count", faults->count);
	json_u64(json, "major", faults->major);
	json_double(json, "kernel_seconds", faults->kernel_seconds);
	json_string(json, "advice", faults->advice);
	json_bool(json, "sites_estimated", faults->sites_estimated);
	json_begin_array(json, "sites");
	for (size_t i = 0; i < faults->sites.count; i++) {
		json_begin_object(json, NULL);
		json_string(json, "symbol", faults->sites.items[i].symbol);
		json_string(json, "srcline", faults->sites.items[i].srcline);
		json_double(json, "share", faults->sites.items[i].share);
		json_end_object(json);
	}
	json_end_array(json);
	json_begin_array(json, "memory");
	for (size_t i = 0; i < faults->memory_count; i++) {
		json_begin_object(json, NULL);
		json_string(json, "data", faults->memory[i].data);
		json_string(json, "alloc_site", faults->memory[i].alloc_site);
		json_double(json, "share", faults->memory[i].share);
		json_end_object(json);
	}
	json_end_array(json);
	json_end_object(json);
}

static void write_times(struct json *json, const struct summary_view *view)
{
	static const char *const keys[] = { "elapsed_seconds",	 "cpus",
					    "throttled_periods", "thread_seconds",
					    "unseen_seconds",	 "page_faults" };

	if (!view->has_times) {
		for (size_t i = 0; i < COUNT_OF(keys); i++)
			json_null(json, keys[i]);
		return;
	}
	json_double(json, "elapsed_seconds", view->elapsed_seconds);
	json_cell(json, "cpus",
		  view->allowed_cpus ? cell_count(view->allowed_cpus) : cell_text(NULL));
	json_u64(json, "throttled_periods", view->throttled_periods);
	write_seconds(json, "thread_seconds", &view->all);
	write_faults(json, &view->faults);
}

void summary_report_write_json(FILE *out, const struct summary_view *view)
{
	struct json json = { out };

	json_begin_report(&json, view->origin.file, view->origin.host, view->origin.source);
	json_string(&json, "cause", view->cause_count ? causes[view->causes[0].kind].name : NULL);
	json_bool(&json, "conclusive", view->saw_everything);
	json_string(&json, "why_no_cause", view->why_no_cause);
	json_begin_array(&json, "causes");
	for (const struct time_cause *cause = view->causes;
	     cause < view->causes + view->cause_count; cause++) {
		json_begin_object(&json, NULL);
		json_string(&json, "cause", causes[cause->kind].name);
		json_double(&json, "share", cause->share);
		json_string(&json, "explanation", cause->explanation);
		json_string(&json, "command", cause->command);
		json_end_object(&json);
	}
	json_end_array(&json);
	json_break(&json);
	write_times(&json, view);
	write_splits(&json, "pools", view->pools, view->pool_count);
	write_splits(&json, "threads", view->threads, view->thread_count);
	json_notes(&json, view->origin.notes);
	json_end_object(&json);
}

void summary_report_write_csv(FILE *out, const struct summary_view *view)
{
	struct csv csv = { out };

	fputs("pid,tid,name", out);
	for (size_t state = 0; state < STATE_COUNT; state++)
		fprintf(out, ",%s", state_keys[state]);
	fputs("\n", out);
	for (size_t i = 0; i < view->thread_count; i++) {
		const struct time_split *thread = &view->threads[i];
		struct cell cells[3 + STATE_COUNT] = { cell_count(thread->pid),
						       cell_count(thread->tid),
						       cell_text(thread->name) };

		for (size_t state = 0; state < STATE_COUNT; state++)
			cells[3 + state] = cell_mean(thread->seconds[state]);
		csv_row(&csv, cells, COUNT_OF(cells));
	}
}
