// SPDX-License-Identifier: GPL-2.0-only
/* What the software sampler's bursts of watchpoints prove about a line. */
#pragma once

#include "util/analysis/contention/touches.h"

struct burst_proof {
	uint64_t hits; /* that show two CPUs using the line at once; 0 if that is not the rule */
	double part; /* of the bursts in which the CPUs met, those in which it was at once */
};

/* Each CPU must hit often enough to cost time. Other touches are passed over. @touches are sorted.
 */
struct burst_proof bursts_prove(struct touch_list touches);
