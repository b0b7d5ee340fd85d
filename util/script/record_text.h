// SPDX-License-Identifier: GPL-2.0-only
/* Records in perf's words. The text is raw: escape it. Thread-safe. */
#pragma once

#include "util/base/buffer.h"
#include "util/perfdata/record.h"

/* "PERF_RECORD_COMM: app:7/7", without a newline. @record has lost its trailer. */
void record_text_add(struct buffer *out, const struct record *record);
