// SPDX-License-Identifier: GPL-2.0-only
/* What `record` prints when it is not to record. */
#pragma once

#include "cmd/options/output_options.h"
#include "util/record/job.h"

/* --dry-run */
bool record_plan_show(const struct record_job *job, struct output *output, struct notes *notes,
		      struct error *err);

/* -e list */
bool record_plan_list_tags(const struct record_job *job, struct output *output, struct error *err);
