// SPDX-License-Identifier: GPL-2.0-only
/* Replays the side-band records into a machine, by time and then by position in the file. */
#pragma once

#include "util/machine/machine.h"

/* Returns how many records were too short to use. */
uint64_t side_band_replay(struct machine *machine, const struct buffer *records);
