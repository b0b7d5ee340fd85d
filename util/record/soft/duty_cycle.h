// SPDX-License-Identifier: GPL-2.0-only
/*
 * Keeps a long recording within its budget. Interrupts are what costs, so there must be fewer; but
 * verdicts need samples that are close in time on different CPUs, and an even, lower rate loses
 * such pairs quadratically. So after a first stretch, the timer runs at its full rate in short
 * windows, on all CPUs at once, and each tick also stands for its share of the gap before its
 * window.
 *
 *     timer    ################    ##        ##      ##
 *     weight   1                   3         5       4
 *
 * All times are the recording's.
 */
#pragma once

#include <stdbool.h>
#include <stdint.h>

#include "util/base/array.h"

struct sampling_window {
	uint64_t begin_ns, end_ns; /* as planned; if it closes late, further ticks weigh 1 */
	double weight;
};

/* Set @period_ns and @budget, and zero the rest. */
struct duty_cycle {
	uint64_t period_ns;
	double budget; /* the slowdown that may be caused; 0 for no limit */
	uint64_t began_ns;
	uint64_t ticks;
	double duty; /* the share of the time in windows; 0 during the first stretch */
	bool in_gap;
	uint64_t changed_ns, due_ns; /* when the gap or window began, and when it is to end */
	ARRAY(struct sampling_window) windows; /* whose ticks may still come, oldest first */
};

/* Whether the first stretch has lasted long enough, so that duty_cycle_settle() is to be called. */
bool duty_cycle_wants_cost(struct duty_cycle *cycle, uint64_t now_ns);

/* @tick_cost_ns is for how long each tick holds the program up. */
void duty_cycle_settle(struct duty_cycle *cycle, uint64_t tick_cost_ns);

/* Begins a gap or a window if one is due. Returns how long until the next, or 0 if there is none.
 */
uint64_t duty_cycle_advance(struct duty_cycle *cycle, uint64_t now_ns);

/* Counts a tick, and returns the time for which it stands. Ticks come in time order. */
uint64_t duty_cycle_weigh(struct duty_cycle *cycle, uint64_t time_ns);

void duty_cycle_fini(struct duty_cycle *cycle);
