// SPDX-License-Identifier: GPL-2.0-only
#include "util/record/selection.h"

#include "util/base/scoped.h"
#include "util/base/suggest.h"
#include "util/record/pmu_event.h"

static bool is_raw(const char *word)
{
	return strchr(word, '/');
}

/* As in perf, a word selects every tag that contains it. */
static enum access_types tagged_types(const struct recorder *recorder, const char *word)
{
	enum access_types types = 0;

	for (const struct event_tag *tag = recorder->tags; tag && tag->name; tag++)
		if (strstr(tag->name, word))
			types |= tag->types;
	return types;
}

static const struct recorder *driver_of(const char *word, const struct recorder *const *all)
{
	SCOPED_FREE char *name = xstrndup(word, strcspn(word, "/"));
	struct pmu pmu = { .name = name };

	for (; *all; all++)
		if ((*all)->drives && (*all)->drives(&pmu))
			return *all;
	return &raw_recorder;
}

bool selection_admits(const struct record_request *request, const struct recorder *recorder,
		      const struct recorder *const *all)
{
	if (request->source && strcmp(request->source, recorder->name) != 0)
		return false;
	if (recorder->without_perf_events && request_is_cpu_wide(request) && !request->source)
		return false;
	if (request->through_pt && !recorder->works_through_pt)
		return false;
	ARRAY_FOR_EACH(word, &request->events)
		if (is_raw(*word) ? driver_of(*word, all) != recorder :
				    !tagged_types(recorder, *word))
			return false;
	return recorder != &raw_recorder || request->events.count;
}

static bool check_tag(const char *word, const struct recorder *const *all, struct error *err)
{
	struct suggestion suggestion = { word };

	for (; *all; all++) {
		if (tagged_types(*all, word))
			return true;
		for (const struct event_tag *tag = (*all)->tags; tag && tag->name; tag++)
			suggestion_offer(&suggestion, tag->name);
	}
	error_usage(err, "'%s' is neither an event's tag nor of the form pmu/term=value/", word);
	error_remedy(err, "-e list shows the tags");
	return suggestion_remedy(&suggestion, "", err);
}

bool selection_refuse(const struct record_request *request, const struct recorder *const *all,
		      struct error *err)
{
	ARRAY_FOR_EACH(word, &request->events)
		if (!is_raw(*word) && !check_tag(*word, all, err))
			return false;
	error_usage(err, "a recording has one source, and -e, --source and --aux-output disagree");
	return error_remedy(err, "-e list shows each tag's source; --aux-output needs pebs");
}

static bool plan_raw(struct plan *plan, const char *word, struct error *err)
{
	SCOPED_FREE char *name = xstrdup(word);
	SCOPED(pmu) pmu = { 0 };
	char *rest = name;

	strsep(&rest, "/");
	const char *terms = strsep(&rest, "/");

	if (!rest || rest[strspn(rest, "ukpP")])
		return error_usage(err, "'%s' is not pmu/terms/, followed by any of u k p P", word);
	if (!pmu_find(&pmu, plan->host, name)) {
		error_set(err, "this machine has no PMU called '%s'", name);
		return error_remedy(err, "'memprof doctor' shows what it can sample");
	}
	struct event_spec spec = { &pmu, terms, rest };

	return !pmu_event_has_cpus(plan, &pmu) || plan->recorder->plan_event(plan, &spec, err);
}

static bool plan_tags(struct plan *plan, struct error *err)
{
	const struct record_request *request = plan->request;
	enum access_types wanted = request->types ? request->types : WANT_BOTH;
	enum access_types tagged = request->events.count ? 0 : WANT_BOTH;

	ARRAY_FOR_EACH(word, &request->events)
		tagged |= tagged_types(plan->recorder, *word);
	if (tagged && !(tagged & wanted))
		return error_usage(err, "-e and -t select different kinds of access");
	return !tagged || plan->recorder->plan(plan, tagged & wanted, err);
}

bool selection_plan(struct plan *plan, struct error *err)
{
	if (!plan_tags(plan, err))
		return false;
	ARRAY_FOR_EACH(word, &plan->request->events)
		if (is_raw(*word) && !plan_raw(plan, *word, err))
			return false;
	return plan->events.count ||
	       error_set(err, "none of the chosen CPUs has %s", plan->recorder->title);
}
