// SPDX-License-Identifier: GPL-2.0-only
/* The software sampler: memory samples from a timer and watchpoints, on any machine. */
#pragma once

#include "util/record/recorder.h"

extern const struct recorder soft_recorder;
