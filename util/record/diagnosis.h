// SPDX-License-Identifier: GPL-2.0-only
/* What this machine can sample, found by opening each source's events on a child of our own. */
#pragma once

#include "util/record/recorder.h"

struct source_diagnosis {
	const struct recorder *recorder;
	bool usable;
	struct error why; /* if it is not */
	struct notes limits; /* if it is: what a recording would go without */
};

struct diagnosis {
	struct host host;
	ARRAY(struct source_diagnosis) sources;
	const struct recorder *best; /* NULL if none is usable */
};

/* @request is the one to try, without a target or a source. @recorders ends with NULL. */
bool diagnosis_make(struct diagnosis *diagnosis, const struct record_request *request,
		    const struct recorder *const *recorders, struct error *err);
void diagnosis_fini(struct diagnosis *diagnosis);
