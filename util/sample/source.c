// SPDX-License-Identifier: GPL-2.0-only
#include "util/sample/source.h"

bool event_has_memory_samples(const struct event *event)
{
	const uint64_t needed = PERF_SAMPLE_ADDR | PERF_SAMPLE_DATA_SRC;

	return (event->attr.sample_type & needed) == needed &&
	       event->attr.type != PERF_TYPE_TRACEPOINT;
}

static bool mentions(const char *text, const char *word)
{
	return text && word && strstr(text, word);
}

static const char *pmu_name(const struct features *features, uint32_t type)
{
	ARRAY_FOR_EACH(pmu, &features->pmus)
		if (pmu->type == type)
			return pmu->name;
	return NULL;
}

static enum sample_source source_of_software_event(const struct perf_event_attr *attr)
{
	bool timer =
		attr->config == PERF_COUNT_SW_TASK_CLOCK || attr->config == PERF_COUNT_SW_CPU_CLOCK;

	if (timer && (attr->sample_type & PERF_SAMPLE_RAW))
		return SOURCE_SOFT;
	return attr->config == PERF_COUNT_SW_DUMMY ? SOURCE_NONE : SOURCE_OTHER;
}

static enum sample_source source_of_event(const struct features *features,
					  const struct event *event)
{
	const char *pmu = pmu_name(features, event->attr.type);
	enum sample_source of_machine = SOURCE_NONE; /* the event's own PMU counts for more */

	if (event->attr.type == PERF_TYPE_SOFTWARE)
		return source_of_software_event(&event->attr);
	if (event->attr.type == PERF_TYPE_BREAKPOINT)
		return SOURCE_OTHER;
	for (enum sample_source source = SOURCE_NONE; source < SOURCE_COUNT; source++) {
		const struct source_traits *signs = &source_traits[source];

		if (mentions(pmu, signs->pmu))
			return source;
		if (mentions(features->cpuid, signs->cpuid) ||
		    mentions(features->arch, signs->arch[0]) ||
		    mentions(features->arch, signs->arch[1]))
			of_machine = source;
	}
	if (of_machine)
		return of_machine;
	return event->attr.precise_ip ? SOURCE_PEBS : SOURCE_OTHER;
}

enum sample_source sample_source_of(const struct perfdata *file)
{
	enum sample_source best = SOURCE_NONE;

	ARRAY_FOR_EACH(event, &file->events.list) {
		enum sample_source source = event_has_memory_samples(event) ?
						    source_of_event(&file->features, event) :
						    SOURCE_NONE;

		if (source && (!best || best == SOURCE_OTHER))
			best = source;
	}
	return best;
}

uint64_t sample_source_timer_ns(const struct perfdata *file)
{
	ARRAY_FOR_EACH(event, &file->events.list)
		if (source_of_event(&file->features, event) == SOURCE_SOFT && !event->attr.freq)
			return event->attr.sample_period;
	return 0;
}
