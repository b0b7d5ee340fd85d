// SPDX-License-Identifier: GPL-2.0-only
/* The memory report as JSON, CSV or one HTML page; Documentation/output.md is the schema. */
#pragma once

#include <stdio.h>

#include "util/view/mem_view.h"

void mem_view_write_json(FILE *out, const struct mem_view *view);

/* One table for all events: each row starts with its host and event. */
void mem_view_write_csv(FILE *out, const struct mem_view *view);

void mem_view_write_html(FILE *out, const struct mem_view *view);
