// SPDX-License-Identifier: GPL-2.0-only
/* Sums the time that the kernel spends in NMI handlers, where PEBS and IBS samples are taken. */
#pragma once

#include "util/machine/tracepoints.h"
#include "util/record/plan.h"

/* Adds the tracepoint as an optional event, if the plan raises NMIs and the machine has it. */
void nmi_meter_plan(struct plan *plan);

struct nmi_meter {
	const struct planned_event *event; /* NULL if there is nothing to measure with */
	struct tracepoint_field duration;
	uint64_t total_ns;
};

void nmi_meter_init(struct nmi_meter *meter, const struct plan *plan);

/* Takes a sample of meter->event. */
void nmi_meter_add(struct nmi_meter *meter, const struct sample_record *sample);
