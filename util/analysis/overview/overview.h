// SPDX-License-Identifier: GPL-2.0-only
/* Describes a recording as a whole, for `memprof info`. */
#pragma once

#include "util/sample/recording.h"
#include "util/view/overview.h"

/* Scans the recording once. The overview points into it, so must not outlive it. */
bool overview_build(struct overview *overview, struct recording *recording, struct error *err);
