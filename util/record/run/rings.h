// SPDX-License-Identifier: GPL-2.0-only
/* The hook that opens a plan's events in the kernel, and hands over what their rings receive. */
#pragma once

#include "util/record/run/refusal.h"

/* If the kernel refuses, open() fails with the cause in @refusal, and sets no error. */
struct run_hook rings_hook(struct plan *plan, struct refusal *refusal);
