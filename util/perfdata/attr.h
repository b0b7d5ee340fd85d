// SPDX-License-Identifier: GPL-2.0-only
/* A perf_event_attr as a file holds it. */
#pragma once

#include "util/perfdata/record.h"

/* Reads all of @in, whatever its length: what it lacks is 0, and what we do not know is dropped. */
void attr_parse(struct perf_event_attr *attr, struct cursor in);

/* The length that the attr at the start of @in gives for itself. */
uint32_t attr_recorded_size(struct cursor in);
