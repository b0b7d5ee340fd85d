// SPDX-License-Identifier: GPL-2.0-only
/* Who ran on each CPU, from sched:sched_switch samples: files before Linux 4.3 have no other. */
#pragma once

#include "util/machine/machine.h"

/*
 * Fills machine->switches, if the recording has an AUX trace and that tracepoint but no switch
 * records. Call it after machine_init(), before a decoder is opened.
 */
bool sched_switches_load(struct machine *machine, const struct index *index, struct notes *notes,
			 struct error *err);
