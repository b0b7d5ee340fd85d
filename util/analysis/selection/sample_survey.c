// SPDX-License-Identifier: GPL-2.0-only
#include "util/analysis/selection/sample_survey.h"

#include "util/base/scoped.h"
#include "util/sample/scan.h"

struct surveyors {
	unsigned topics;
	struct sample_survey *parts; /* one for each worker */
};

static void cover_times(struct sample_survey *survey, uint64_t first_ns, uint64_t last_ns)
{
	survey->first_ns = survey->timed ? MIN(survey->first_ns, first_ns) : first_ns;
	survey->last_ns = MAX(survey->last_ns, last_ns);
	survey->timed = true;
}

static void note_topic(struct hash_table *seen, enum survey_topic topic,
		       const struct mem_sample *samples, size_t count)
{
	for (size_t i = 0; i < count; i++) {
		struct survey_value value = survey_value_of(&samples[i], topic);

		HASH_INSERT(seen, struct survey_entry, &value);
	}
}

static bool consume(void *context, unsigned worker, const struct mem_sample *samples, size_t count,
		    struct error *err UNUSED)
{
	const struct surveyors *surveyors = context;
	struct sample_survey *part = &surveyors->parts[worker];

	for (size_t i = 0; i < count; i++)
		if (samples[i].time_ns != TIME_UNKNOWN)
			cover_times(part, samples[i].time_ns, samples[i].time_ns);
	for (enum survey_topic topic = 0; topic < SURVEY_TOPICS; topic++)
		if (surveyors->topics >> topic & 1)
			note_topic(&part->seen[topic], topic, samples, count);
	return true;
}

static void absorb(struct sample_survey *survey, struct sample_survey *part)
{
	if (part->timed)
		cover_times(survey, part->first_ns, part->last_ns);
	for (enum survey_topic topic = 0; topic < SURVEY_TOPICS; topic++)
		HASH_FOR_EACH(entry, &part->seen[topic], struct survey_entry)
			HASH_INSERT(&survey->seen[topic], struct survey_entry, &entry->key);
	sample_survey_fini(part);
}

bool sample_survey_take(struct sample_survey *survey, struct recording *recording, unsigned topics,
			struct error *err)
{
	SCOPED_FREE struct sample_survey *parts = xcalloc(recording->workers.count, sizeof(*parts));
	struct surveyors surveyors = { topics, parts };
	struct scan scan = { .stage = "Filtering", .consume = consume, .context = &surveyors };
	bool done = scan_parallel(recording, &scan, err);

	for (unsigned worker = 0; worker < recording->workers.count; worker++)
		absorb(survey, &parts[worker]);
	return done;
}

void sample_survey_fini(struct sample_survey *survey)
{
	for (enum survey_topic topic = 0; topic < SURVEY_TOPICS; topic++)
		hash_table_fini(&survey->seen[topic]);
}
