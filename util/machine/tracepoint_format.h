// SPDX-License-Identifier: GPL-2.0-only
/*
 * One tracepoint's format in libtraceevent, guarded. The library trusts its input: a damaged format
 * can make it divide by zero or follow a null pointer, and it reads fields past a short sample.
 */
#pragma once

#include <traceevent/event-parse.h>

#include "util/machine/tracing_data.h"

/* Adds a format from the running kernel to @library. NULL if it does not parse. */
struct tep_event *tracepoint_format_parse(struct tep_handle *library,
					  const struct tracing_format *format);

/* The same for a format from a file, which is first tried in a child process. */
struct tep_event *tracepoint_format_parse_untrusted(struct tep_handle *library,
						    const struct tracing_format *format);

/* Appends the event's text for @raw, or a remark if its fields lie outside @raw. */
void tracepoint_format_print(struct tep_event *event, struct cursor raw, struct buffer *out);
