// SPDX-License-Identifier: GPL-2.0-only
/* What a kernel's refusal of a plan means, and what can be done about it. */
#pragma once

#include "util/record/plan.h"

struct refusal {
	int errnum; /* 0 if nothing was refused */
	const struct planned_event *event; /* NULL if it was a buffer */
	size_t descriptors; /* that the whole plan needs */
};

/* Lowers what @host promises, so that the next plan asks for less. False if that cannot help. */
bool refusal_teach(const struct refusal *refusal, const struct plan *plan, struct host *host);

/* Whether another source might fare better. */
bool refusal_is_of_source(const struct refusal *refusal, const struct plan *plan);

/* The cause and the remedy. */
void refusal_explain(const struct refusal *refusal, const struct plan *plan, struct error *err);
