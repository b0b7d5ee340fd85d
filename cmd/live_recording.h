// SPDX-License-Identifier: GPL-2.0-only
/*
 * A recording that arrives in parts while it runs, each a whole perf.data without a name.
 *
 * The recorder is a child process, so that it goes on draining its rings however long a part takes
 * to analyse or to look at. At most one part waits to be taken, and further ones are dropped. So
 * neither memory nor disk space grows with time.
 */
#pragma once

#include <sys/types.h>

#include "util/base/notes.h"
#include "util/record/request.h"

/* Where the command's standard streams lead. */
enum command_streams {
	STREAMS_INHERITED,
	STREAMS_OUTPUT_TO_STDERR,
	STREAMS_NOWHERE,
};

struct live_recording {
	pid_t recorder; /* 0 until it starts. SIGTERM ends it; so does the end of this process */
	int socket;
	bool ended;
	int command_status; /* once it has ended, as in record_options_record() */
	struct notes warnings; /* the recorder's, about the whole run; the caller may take them */
};

struct live_part {
	int fd; /* for the caller to close; -1 if no part has come */
	unsigned dropped; /* parts since the one before */
};

/* @request is complete, but for its parts. */
bool live_recording_start(struct live_recording *live, const struct record_request *request,
			  uint64_t interval_ns, enum command_streams streams, struct error *err);

/* With @wait, no part means that the recording has ended. False if it has failed. */
bool live_recording_next(struct live_recording *live, bool wait, struct live_part *part,
			 struct error *err);

/* Ends the recording, and with it the command. */
void live_recording_fini(struct live_recording *live);
