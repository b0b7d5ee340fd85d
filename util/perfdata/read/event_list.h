// SPDX-License-Identifier: GPL-2.0-only
/* Builds a recording's events from its attrs and from the several places that name them. */
#pragma once

#include "util/base/error.h"
#include "util/base/notes.h"
#include "util/perfdata/events.h"

/* @attr and @ids hold those alone. Fails at a limit. */
bool event_list_add(struct events *events, struct cursor attr, struct cursor ids,
		    struct error *err);

/* Names by the body of FEATURE_EVENT_DESC. False if that is damaged. */
bool event_list_describe(struct events *events, struct cursor description);

/* Names by the body of an EVENT_UPDATE record, if it holds a name. */
void event_list_update(struct events *events, struct cursor update);

/* Names tracepoints by the event types of perf before 3.11: a u64 config and 64 bytes, repeated. */
void event_list_name_types(struct events *events, struct cursor types);

/* Gives the rest perf's default names. Fails if samples could be read with the wrong layout. */
bool event_list_finish(struct events *events, struct notes *notes, struct error *err);
