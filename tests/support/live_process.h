// SPDX-License-Identifier: GPL-2.0-only
/* Tells the software sampler's resolver about a process that nothing is recording. */
#pragma once

#include "util/record/soft/resolve/resolver.h"

/* Adds the executable mappings that @pid has now, and that the resolver lacks. */
void live_process_map(struct resolver *resolver, int32_t pid);
