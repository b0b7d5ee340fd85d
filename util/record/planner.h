// SPDX-License-Identifier: GPL-2.0-only
/* Makes a whole plan: a recorder's events, the add-on's, and what every recording needs. */
#pragma once

#include "util/record/recorder.h"

/* @plan has its request, host and recorder. @addon may be NULL. */
bool planner_complete(struct plan *plan, const struct record_addon *addon, struct error *err);
