// SPDX-License-Identifier: GPL-2.0-only
/* The ways of looking at findings. */
#pragma once

#include "util/view/findings.h"

enum findings_view {
	VIEW_FINDINGS,
	VIEW_LINES,
	VIEW_ACCESSES,
	VIEW_FUNCTIONS,
	VIEW_THREADS,
	VIEW_CPUS,
	VIEW_NODES,
	VIEW_TIMELINE,
	VIEW_COUNTERS,
};

static inline enum matrix_axis view_axis(enum findings_view view)
{
	return view == VIEW_CPUS ? AXIS_CPU : view == VIEW_NODES ? AXIS_NODE : AXIS_THREAD;
}
