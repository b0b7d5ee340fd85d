// SPDX-License-Identifier: GPL-2.0-only
/* The name that perf gives an event which its recording does not name. */
#pragma once

#include "util/perfdata/record.h"

/* To free. */
char *event_name_default(const struct perf_event_attr *attr);
