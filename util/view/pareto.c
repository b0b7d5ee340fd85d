// SPDX-License-Identifier: GPL-2.0-only
#include "util/view/pareto.h"

const char *const coalesce_key_names[COALESCE_KEY_COUNT] = { "pid", "tid", "iaddr", "dso" };
