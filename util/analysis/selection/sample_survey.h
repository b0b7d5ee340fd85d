// SPDX-License-Identifier: GPL-2.0-only
/* What occurs among a recording's samples, from one scan. Zeroed is empty. */
#pragma once

#include "util/sample/recording.h"

enum survey_topic {
	SURVEY_PID,
	SURVEY_TID,
	SURVEY_CPU,
	SURVEY_COMM, /* mem_sample.comm */
	SURVEY_MAPPING, /* of the code */
	SURVEY_PLACE, /* the mapping and the ip */
	SURVEY_TOPICS,
};

/* Where a sample stands on one topic. */
struct survey_value {
	uint64_t number; /* the id or the ip, or 0 */
	const void *pointer; /* the comm or the mapping, or NULL */
};

struct survey_entry {
	struct survey_value key;
};

struct sample_survey {
	struct hash_table seen[SURVEY_TOPICS]; /* of struct survey_entry */
	bool timed; /* some sample has a time */
	uint64_t first_ns, last_ns;
};

static inline struct survey_value survey_value_of(const struct mem_sample *sample,
						  enum survey_topic topic)
{
	switch (topic) {
	case SURVEY_PID:
		return (struct survey_value){ sample->pid };
	case SURVEY_TID:
		return (struct survey_value){ sample->tid };
	case SURVEY_CPU:
		return (struct survey_value){ sample->cpu };
	case SURVEY_COMM:
		return (struct survey_value){ 0, sample->comm };
	default:
		return (struct survey_value){ topic == SURVEY_PLACE ? sample->ip : 0,
					      sample->code };
	}
}

/* @topics has a bit for each topic to collect. */
bool sample_survey_take(struct sample_survey *survey, struct recording *recording, unsigned topics,
			struct error *err);

void sample_survey_fini(struct sample_survey *survey);
