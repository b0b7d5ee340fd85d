// SPDX-License-Identifier: GPL-2.0-only
#include "util/record/diagnosis.h"

#include "util/record/job.h"

static bool try_source(struct source_diagnosis *source, struct record_request request,
		       const struct recorder *const *recorders)
{
	struct record_job job = { &request, recorders };

	/* It is forked and held back, and never run. */
	request.command = (char *[]){ "/proc/self/exe", NULL };
	request.source = source->recorder->name;
	return record_job_try(&job, &source->limits, &source->why);
}

bool diagnosis_make(struct diagnosis *diagnosis, const struct record_request *request,
		    const struct recorder *const *recorders, struct error *err)
{
	if (!host_probe(&diagnosis->host, err))
		return false;
	for (const struct recorder *const *each = recorders; *each; each++) {
		struct source_diagnosis source = { *each };

		source.usable = (*each)->probe(&diagnosis->host, &source.why) &&
				try_source(&source, *request, recorders);
		if (source.usable && !diagnosis->best)
			diagnosis->best = *each;
		ARRAY_PUSH(&diagnosis->sources, source);
	}
	return true;
}

void diagnosis_fini(struct diagnosis *diagnosis)
{
	ARRAY_FOR_EACH(source, &diagnosis->sources)
		notes_fini(&source->limits);
	ARRAY_FREE(&diagnosis->sources);
	host_fini(&diagnosis->host);
}
