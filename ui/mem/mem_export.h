// SPDX-License-Identifier: GPL-2.0-only
/* The memory report for programs; Documentation/output.md is the schema. */
#pragma once

#include <stdio.h>

#include "util/view/mem_view.h"

void mem_view_write_json(FILE *out, const struct mem_view *view);

/* One table for all events: each row starts with its host and event. */
void mem_view_write_csv(FILE *out, const struct mem_view *view);
