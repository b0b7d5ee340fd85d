// SPDX-License-Identifier: GPL-2.0-only
/* Drops the samples that a driver cannot leave out itself, as each event's sample_choice says. */
#pragma once

#include "util/record/plan.h"
#include "util/record/run/targets.h"

struct sample_filter {
	bool follows_tasks; /* it must then see the side-band, in time order with the samples */
	bool follows_children;
	struct hash_table threads;
};

void sample_filter_init(struct sample_filter *filter, const struct plan *plan,
			const struct targets *targets);

/* Takes a record other than a sample, without its trailer. */
void sample_filter_follow(struct sample_filter *filter, struct record record);

bool sample_filter_keeps(const struct sample_filter *filter, const struct sample_choice *choice,
			 uint16_t misc, const struct sample_record *sample);

void sample_filter_fini(struct sample_filter *filter);
