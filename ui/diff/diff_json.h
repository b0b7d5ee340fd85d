// SPDX-License-Identifier: GPL-2.0-only
/* A diff as JSON; Documentation/memprof-c2c-diff.md is the schema. */
#pragma once

#include <stdio.h>

#include "util/view/diff.h"

void diff_write_json(FILE *out, const struct diff *diff);
