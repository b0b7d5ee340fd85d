// SPDX-License-Identifier: GPL-2.0-only
#include "util/record/job.h"

#include <errno.h>

#include "util/base/scoped.h"
#include "util/record/planner.h"
#include "util/record/run/control.h"
#include "util/record/run/rings.h"
#include "util/record/selection.h"

enum attempt_result {
	DONE,
	ASK_FOR_LESS, /* the host has learnt something: plan again */
	UNUSABLE, /* another recorder may do */
	FAILED,
};

struct attempt {
	const struct record_job *job;
	struct host *host;
	struct notes *notes;
	/* What to do with a complete plan, which it may take over. */
	enum attempt_result (*use)(struct attempt *attempt, struct plan *plan, struct error *err);
	void *result;
	const struct recorder *refused; /* the last that was tried in vain, or NULL */
	struct error why_refused;
};

static void warn_of_fallback(const struct attempt *attempt)
{
	const struct error *why = &attempt->why_refused;

	notes_warn(attempt->notes, "%s cannot be used: %s%s%s.", attempt->refused->title, why->text,
		   *why->remedy ? "; " : "", why->remedy);
}

static void accept_plan(struct attempt *attempt, const struct plan *plan)
{
	/* That is the usual state of a container, and no cause for a warning. */
	if (attempt->refused && plan->recorder->without_perf_events)
		notes_remark(attempt->notes, "No perf events: %s; see 'memprof doctor'.",
			     attempt->why_refused.text);
	else if (attempt->refused)
		warn_of_fallback(attempt);
	ARRAY_FOR_EACH(note, &plan->notes.list)
		notes_add(attempt->notes, note->level, "%s", note->text);
}

static enum attempt_result try_plan(struct attempt *attempt, const struct recorder *recorder,
				    struct error *err)
{
	SCOPED(plan) plan = { attempt->job->request, attempt->host, recorder };

	if (planner_complete(&plan, attempt->job->addon, err))
		return attempt->use(attempt, &plan, err);
	return err->usage || plan.source_event_count ? FAILED : UNUSABLE;
}

static enum attempt_result try_recorder(struct attempt *attempt, const struct recorder *recorder,
					struct error *err)
{
	struct host as_probed = *attempt->host;
	enum attempt_result result;

	while ((result = try_plan(attempt, recorder, err)) == ASK_FOR_LESS)
		;
	if (result == UNUSABLE)
		*attempt->host = as_probed;
	return result;
}

/* Both reasons and both remedies, where the last resort has failed too. */
static bool add_earlier_refusal(struct error *err, const struct error *earlier)
{
	struct error last = *err;

	if (last.usage || !strcmp(last.remedy, earlier->remedy)) {
		*err = last.usage ? last : *earlier;
		return false;
	}
	error_set(err, "%s; and %s", earlier->text, last.text);
	if (!*earlier->remedy || !*last.remedy)
		return error_remedy(err, "%s%s", earlier->remedy, last.remedy);
	return error_remedy(err, "for perf events, %s; or for ptrace, %s", earlier->remedy,
			    last.remedy);
}

/* A source that is absent goes without mention, unless it was the only one admitted. */
static bool try_recorders(struct attempt *attempt, struct error *err)
{
	const struct record_job *job = attempt->job;
	const struct recorder *absent = NULL;
	struct error why_absent;

	for (const struct recorder *const *next = job->recorders, *recorder = NULL;
	     recorder != &raw_recorder;) {
		struct error why = { 0 };

		recorder = *next ? *next++ : &raw_recorder;
		if (!selection_admits(job->request, recorder, job->recorders))
			continue;
		if (!recorder->probe(attempt->host, &why)) {
			why_absent = absent ? why_absent : why;
			absent = absent ? absent : recorder;
			continue;
		}
		enum attempt_result result = try_recorder(attempt, recorder, err);

		if (result == FAILED && attempt->refused)
			warn_of_fallback(attempt);
		if (result != UNUSABLE)
			return result == DONE;
		if (recorder->without_perf_events && attempt->refused)
			return add_earlier_refusal(err, &attempt->why_refused);
		/* A cause that rules out one source after another is told once. */
		if (attempt->refused && strcmp(err->text, attempt->why_refused.text) != 0)
			warn_of_fallback(attempt);
		attempt->refused = recorder;
		attempt->why_refused = *err;
	}
	if (attempt->refused)
		return false;
	if (!absent)
		return selection_refuse(job->request, job->recorders, err);
	*err = why_absent;
	return error_prefix(err, "cannot record with %s", absent->title);
}

static bool carry_out(struct attempt *attempt, struct error *err)
{
	return host_probe(attempt->host, err) && try_recorders(attempt, err);
}

static enum attempt_result keep_plan(struct attempt *attempt, struct plan *plan,
				     struct error *err UNUSED)
{
	accept_plan(attempt, plan);
	*(struct plan *)attempt->result = *plan;
	*plan = (struct plan){ 0 };
	return DONE;
}

static enum attempt_result judge_refusal(struct attempt *attempt, const struct plan *plan,
					 const struct refusal *refusal, struct error *err)
{
	if (!refusal->errnum)
		return err->errnum == EPERM ? UNUSABLE : FAILED;
	if (refusal_teach(refusal, plan, attempt->host))
		return ASK_FOR_LESS;
	refusal_explain(refusal, plan, err);
	return refusal_is_of_source(refusal, plan) ? UNUSABLE : FAILED;
}

static enum attempt_result run_plan_once(struct attempt *attempt, struct plan *plan,
					 struct error *err)
{
	SCOPED(run) run = { .plan = plan, .notes = attempt->notes };
	struct refusal refusal = { 0 };

	if (plan->request->control)
		plan_add_hook(plan, control_hook(plan->request->control));
	if (!plan->recorder->without_perf_events)
		plan_add_hook(plan, rings_hook(plan, &refusal));
	if (!run_open(&run, err))
		return judge_refusal(attempt, plan, &refusal, err);
	accept_plan(attempt, plan);
	if (attempt->job->announce)
		attempt->job->announce(plan, attempt->notes);
	return !attempt->result || run_record(&run, attempt->result, err) ? DONE : FAILED;
}

bool record_job_plan(const struct record_job *job, struct host *host, struct plan *plan,
		     struct notes *notes, struct error *err)
{
	return carry_out(&(struct attempt){ job, host, notes, keep_plan, plan }, err);
}

bool record_job_run(const struct record_job *job, struct record_outcome *outcome,
		    struct notes *notes, struct error *err)
{
	SCOPED(host) host = { 0 };

	return carry_out(&(struct attempt){ job, &host, notes, run_plan_once, outcome }, err);
}

bool record_job_try(const struct record_job *job, struct notes *notes, struct error *err)
{
	return record_job_run(job, NULL, notes, err);
}
