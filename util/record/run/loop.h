// SPDX-License-Identifier: GPL-2.0-only
/*
 * The wait for records, ticks, signals and the target's end. It sleeps unless one of them is due.
 */
#pragma once

#include "util/record/run/run.h"

/* Lets the command go, and begins sampling when the delay has passed. */
bool loop_until_stopped(struct run *run, struct error *err);
