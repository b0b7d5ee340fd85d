// SPDX-License-Identifier: GPL-2.0-only
/* Which of a block's accesses a timer tick is charged to, and which others are worth keeping. */
#pragma once

#include "util/record/soft/replay.h"

/* The access that took the tick's time; NULL if there is none or its address is unknown. */
const struct access *attribution_charge(const struct accesses *accesses);

/* Whether @access tells something that neither @charged nor an earlier one does. */
bool attribution_is_evidence(const struct accesses *accesses, const struct access *access,
			     const struct access *charged);
