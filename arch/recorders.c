// SPDX-License-Identifier: GPL-2.0-only
#include "arch/arch.h"

#include "util/record/ptrace/recorder.h"
#include "util/record/soft/recorder.h"

extern const struct recorder spe_recorder, pebs_recorder, ibs_recorder, power_recorder;

const struct recorder *const arch_recorders[] = {
	&spe_recorder,	&pebs_recorder,	  &ibs_recorder, &power_recorder,
	&soft_recorder, &ptrace_recorder, NULL,
};
