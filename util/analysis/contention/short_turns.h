// SPDX-License-Identifier: GPL-2.0-only
/* Sees turns that are too short for the lift, in the sightings of a timer. */
#pragma once

#include "util/analysis/contention/touches.h"

/*
 * Whether the CPUs clearly avoid the line at the same moment. False also when the timers never
 * fired close enough together to tell. @period_ns is the timer's.
 */
bool short_turns_seen(const struct touch *sightings, size_t count, uint64_t period_ns);
