// SPDX-License-Identifier: GPL-2.0-only
/*
 * How a thread that wakes often, for a moment, shares CPUs that the program keeps busy. Among a
 * thousand busy threads, it would otherwise wait for seconds.
 */
#pragma once

#include <stdbool.h>
#include <stdint.h>

/* What to go back to. Zeroed is nothing. */
struct priority {
	bool changed;
	int32_t nice;
};

/* Asks for short turns, which come sooner. What the caller starts later inherits that. */
void priority_hasten(struct priority *before);

/*
 * Takes the highest priority, if this user may. That is only for a thread that has been starved:
 * its weight makes its CPU look busy, so the scheduler crowds the program onto the others.
 */
void priority_raise(const struct priority *before);

/*
 * If each CPU has one busy thread, moves to the next. The scheduler would wake the caller on the
 * same CPU each time, and a program that divides its work evenly is as slow as the thread that is
 * always displaced.
 */
void priority_move_on(void);

void priority_fini(struct priority *before);
