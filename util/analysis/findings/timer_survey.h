// SPDX-License-Identifier: GPL-2.0-only
/* What a timer's samples show of the run itself: whether threads ran at once, and in what code. */
#pragma once

#include "util/analysis/contention/contention.h"

struct timer_survey {
	double parallel_share; /* of the samples, those taken while another CPU ran another thread
				*/
	double undecodable_share; /* those in binaries of a machine that we cannot decode */
	const char *undecodable_module; /* the one of them with most samples */
};

/* Scans once. */
struct timer_survey timer_survey_take(struct contention *contention);
