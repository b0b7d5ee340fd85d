// SPDX-License-Identifier: GPL-2.0-only
/* Files from the debuginfod servers of $DEBUGINFOD_URLS. Without it, nothing is asked. */
#pragma once

#include "util/symbol/build_id.h"

enum debuginfod_kind {
	DEBUGINFOD_EXECUTABLE,
	DEBUGINFOD_DEBUG_FILE,
};

/* The path of the downloaded file, to free; or NULL. */
char *debuginfod_fetch(enum debuginfod_kind kind, const struct build_id *id);
