// SPDX-License-Identifier: GPL-2.0-only
/* Advice for bytes that several CPUs use themselves, where only a change of design helps. */
#pragma once

#include "util/analysis/advice/layout_replay.h"
#include "util/base/buffer.h"

/* Appends whole sentences: in lower case if @out is empty, else as what a plan leaves over. */
void true_sharing_advise(struct buffer *out, const struct advised_line *lines, size_t count);
