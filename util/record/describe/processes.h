// SPDX-License-Identifier: GPL-2.0-only
/* The records that the kernel would have written for a process that is already running. */
#pragma once

#include "util/base/buffer.h"
#include "util/base/id_set.h"
#include "util/perfdata/events.h"

/* Appends the names of its threads and its mappings, at time 0, as from the event @tracking. */
void process_describe(struct buffer *out, const struct event *tracking, int32_t pid);

/* Adds the tids of its threads. */
void process_threads(struct id_set *tids, int32_t pid);
