// SPDX-License-Identifier: GPL-2.0-only
/* What a reader should know about a memory report's empty or unusual columns. */
#pragma once

#include "util/analysis/mem/report.h"

/* Adds to the recording's notes. */
void mem_report_add_caveats(const struct mem_report *report);
