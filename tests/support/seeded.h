// SPDX-License-Identifier: GPL-2.0-only
/* Numbers for property tests: they look random, and are the same on every run. */
#pragma once

#include "util/base/hash.h"

static inline uint64_t next_random(uint64_t *seed)
{
	return *seed = hash_mix(*seed, 0x5eed);
}
