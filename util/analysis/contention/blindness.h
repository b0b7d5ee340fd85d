// SPDX-License-Identifier: GPL-2.0-only
/* Finds out whether a recording's lack of findings means anything. */
#pragma once

#include "util/analysis/contention/contention.h"

/*
 * Why the recording could not have shown contention that must be inferred, as a phrase that follows
 * its name; or NULL. It may scan the recording.
 */
const char *blindness_of(struct contention *contention);
