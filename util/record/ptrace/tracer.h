// SPDX-License-Identifier: GPL-2.0-only
/*
 * The process that traces the targets, and sends the recorder the records that perf events would
 * have given. It is a process of its own so that it can still leave the targets in good order when
 * the recorder is killed.
 */
#pragma once

#include "util/perfdata/events.h"
#include "util/record/request.h"

struct tracer_settings {
	const struct record_request *request;
	const struct event *timer, *tracking; /* the timer's period is the time between rounds */
	struct perf_event_attr hit_attr;
};

/* For a child that has just been forked. @fd is its end of the link. */
_Noreturn void tracer_main(const struct tracer_settings *settings, int fd);
