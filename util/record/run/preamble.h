// SPDX-License-Identifier: GPL-2.0-only
/* All that a file holds before its first sample. */
#pragma once

#include "util/record/run/run.h"

/* Creates the file, with the events as they were opened, and readies the intake. */
bool preamble_create_file(struct run *run, struct error *err);

/* Describes the machine, starts the hooks and the tracking, and describes what already runs. */
bool preamble_write(struct run *run, struct notes *notes, struct error *err);
