// SPDX-License-Identifier: GPL-2.0-only
#include "util/record/selection.h"

#include <sys/utsname.h>

#include "util/base/scoped.h"
#include "util/base/suggest.h"
#include "util/code/instruction.h"
#include "util/record/pmu_event.h"

/* The events that perf knows by a name, and whose samples have an address. */
static const struct named_event {
	const char *name;
	unsigned config;
} named_events[] = {
	{ "page-faults", PERF_COUNT_SW_PAGE_FAULTS },
	{ "faults", PERF_COUNT_SW_PAGE_FAULTS },
	{ "minor-faults", PERF_COUNT_SW_PAGE_FAULTS_MIN },
	{ "major-faults", PERF_COUNT_SW_PAGE_FAULTS_MAJ },
};

/* Modifiers may follow the name, after a colon. */
static const struct named_event *find_named_event(const char *word)
{
	size_t length = strcspn(word, ":");

	for (size_t i = 0; i < COUNT_OF(named_events); i++)
		if (!strncmp(named_events[i].name, word, length) && !named_events[i].name[length])
			return &named_events[i];
	return NULL;
}

static bool is_raw(const char *word)
{
	return strchr(word, '/') || find_named_event(word);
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
	for (size_t i = 0; i < COUNT_OF(named_events); i++)
		suggestion_offer(&suggestion, named_events[i].name);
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

/* Faults are rare enough to record each, unless a rate is given. */
static bool plan_named(struct plan *plan, const struct named_event *named, const char *word,
		       struct error *err)
{
	const char *modifiers = strchr(word, ':') ? strchr(word, ':') + 1 : "";
	bool has_rate = plan->request->period || plan->request->frequency;
	SCOPED_FREE char *spelled = xasprintf("software/config=%u%s/%s", named->config,
					      has_rate ? "" : ",period=1", modifiers);
	size_t position = plan->events.count;

	if (modifiers[strspn(modifiers, "uk")])
		return error_usage(err, "'%s' has a modifier other than u and k", word);
	if (!plan_raw(plan, spelled, err))
		return false;
	if (position < plan->events.count) {
		free(plan->events.items[position].name);
		plan->events.items[position].name = xstrdup(word);
	}
	return true;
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

const struct instruction_set *selection_instruction_set(const struct record_request *request)
{
	const struct instruction_set *const *set = request->instruction_sets;
	struct utsname name;

	if (uname(&name))
		return NULL;
	while (*set && strcmp((*set)->uname_machine, name.machine) != 0)
		set++;
	return *set;
}

/* As in perf, the kernel then copies the registers and the stack, and reports unwind them. */
static bool request_stack_copies(struct plan *plan, struct error *err)
{
	const struct instruction_set *set = selection_instruction_set(plan->request);

	if (!set) {
		error_usage(err, "--call-graph dwarf needs x86-64 or AArch64");
		return error_remedy(err, "use -g, with frame pointers");
	}
	ARRAY_FOR_EACH(event, &plan->events) {
		if (event->use != EVENT_RECORDED ||
		    !(event->attr.sample_type & PERF_SAMPLE_CALLCHAIN))
			continue;
		event->attr.sample_type |= PERF_SAMPLE_REGS_USER | PERF_SAMPLE_STACK_USER;
		event->attr.sample_regs_user = set->sampled_registers | set->sampled_ip;
		event->attr.sample_stack_user = plan->request->unwound_stack_bytes;
		event->attr.exclude_callchain_user = true;
	}
	return true;
}

bool selection_plan(struct plan *plan, struct error *err)
{
	const struct record_request *request = plan->request;

	if (!plan_tags(plan, err))
		return false;
	ARRAY_FOR_EACH(word, &request->events) {
		const struct named_event *named = find_named_event(*word);

		if (named ? !plan_named(plan, named, *word, err) :
			    is_raw(*word) && !plan_raw(plan, *word, err))
			return false;
	}
	if (request->unwound_stack_bytes && !request_stack_copies(plan, err))
		return false;
	if (request->overhead > 0 && plan->recorder->plan_event)
		notes_warn(
			&plan->notes,
			"--overhead is for the software samplers, and is ignored: lower -F instead.");
	if (request->clock.given && plan_trace_event(plan)) {
		error_usage(err, "the times of a trace convert only to the kernel's own clock");
		return error_remedy(err, "leave out -k, or use --source soft");
	}
	return plan->events.count ||
	       error_set(err, "none of the chosen CPUs has %s", plan->recorder->title);
}
