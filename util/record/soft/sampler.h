// SPDX-License-Identifier: GPL-2.0-only
/* Turns the timer's samples into memory samples while the program runs. */
#pragma once

#include "util/record/soft/settings.h"
#include "util/record/soft/watch/burst.h"

/* Takes @driver over. */
struct run_hook sampler_hook(const struct sampler_settings *settings, struct burst_driver driver);
