// SPDX-License-Identifier: GPL-2.0-only
/*
 * The running kernel's tracepoints, for recording. tracefs is looked for under $SYSFS_PATH or /sys.
 * Where it is not mounted, root gets a private mount that no other process sees.
 */
#pragma once

#include "util/base/buffer.h"
#include "util/base/error.h"
#include "util/perfdata/events.h"

/* The attr.config of the tracepoint @name, such as "nmi:nmi_handler". */
bool tracefs_event_id(const char *name, uint64_t *id, struct error *err);

/*
 * Appends the body of FEATURE_TRACING_DATA for the tracepoints among @events, whose names must be
 * "system:event", with any modifiers after that. Appends nothing if there are none.
 */
bool tracefs_describe(const struct events *events, struct buffer *body, struct error *err);
