// SPDX-License-Identifier: GPL-2.0-only
/*
 * What a recording knew from its AUX trace, and would forget once `inject` has replaced that by
 * samples. EXTENSION_INJECTED, version 1: u32 source, u32 first made-up event, u64 the made-up
 * events that repeat another, then the warnings of decoding, each with a NUL.
 */
#pragma once

#include "util/sample/recording.h"

enum {
	INJECTED_VERSION = 1
};

/* Call it after the scan, which adds warnings. */
void injected_describe(const struct recording *recording, struct buffer *body);

/* Does nothing to a recording that `inject` did not write. */
void injected_restore(struct recording *recording);
