// SPDX-License-Identifier: GPL-2.0-only
/* Where the running kernel and its modules are loaded. */
#pragma once

#include "util/record/describe/binaries.h"

/* Appends their mappings, as from the event @tracking; warns if the addresses are hidden. */
void kernel_image_describe(struct buffer *out, const struct event *tracking,
			   struct binaries *binaries, struct notes *notes);
