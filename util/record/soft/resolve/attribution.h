// SPDX-License-Identifier: GPL-2.0-only
/* Which of a block's accesses a timer tick is charged to, and which others are worth keeping. */
#pragma once

#include "util/record/soft/resolve/replay.h"

/* The access that took the tick's time, or NULL. Its address may be unknown. */
const struct access *attribution_blame(const struct accesses *accesses);

/* The same, but NULL unless its address is known. */
const struct access *attribution_charge(const struct accesses *accesses);

/* Whether @access tells something that neither @charged nor an earlier one does. */
bool attribution_is_evidence(const struct accesses *accesses, const struct access *access,
			     const struct access *charged);
