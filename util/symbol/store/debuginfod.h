// SPDX-License-Identifier: GPL-2.0-only
/* Files from the debuginfod servers of $DEBUGINFOD_URLS. Without it, nothing is asked. */
#pragma once

#include "util/base/notes.h"
#include "util/symbol/build_id.h"

enum debuginfod_kind {
	DEBUGINFOD_EXECUTABLE,
	DEBUGINFOD_DEBUG_FILE,
};

/* Zeroed asks no server. */
struct debuginfod {
	const char *urls; /* NULL once a server has failed to answer */
	struct notes *notes;
};

/* May change the environment, so call it before any thread starts. */
void debuginfod_init(struct debuginfod *servers, struct notes *notes);

/* The path of the downloaded file, to free; or NULL. A failed server gets one warning. */
char *debuginfod_fetch(struct debuginfod *servers, enum debuginfod_kind kind,
		       const struct build_id *id);
