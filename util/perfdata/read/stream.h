// SPDX-License-Identifier: GPL-2.0-only
/* Spools what can only be read from start to end: a pipe, or a file compressed as a whole. */
#pragma once

#include "util/perfdata/read/opening.h"

/*
 * Reads @fd to its end and fills file->meta. What is not a recording is refused at its first bytes.
 * While it waits on a pipe it takes the first Ctrl-C to be meant for the recorder.
 */
bool stream_spool(const struct opening *opening, int fd, struct error *err);
