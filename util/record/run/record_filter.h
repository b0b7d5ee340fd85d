// SPDX-License-Identifier: GPL-2.0-only
/* Drops the samples that a driver cannot leave out itself, as each event's sample_choice says. */
#pragma once

#include "util/record/plan.h"
#include "util/record/run/targets.h"

struct record_filter {
	bool follows_tasks; /* it must then see the side-band, in time order with the samples */
	bool follows_children;
	struct hash_table threads;
};

void record_filter_init(struct record_filter *filter, const struct plan *plan,
			const struct targets *targets);

/* Takes a record other than a sample, without its trailer. */
void record_filter_follow(struct record_filter *filter, struct record record);

bool record_filter_keeps(const struct record_filter *filter, const struct sample_choice *choice,
			 uint16_t misc, const struct sample_record *sample);

void record_filter_fini(struct record_filter *filter);
