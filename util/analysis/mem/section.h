// SPDX-License-Identifier: GPL-2.0-only
/* The last step of a memory report: presents each event's rows as a table. */
#pragma once

#include "util/analysis/mem/report.h"

/* Adds a section to the report's view for each event that has samples. */
void mem_sections_build(struct mem_report *report, const struct mem_tally *tally);

/* Makes @row the table's current one. On failure, the report holds the error. */
bool mem_table_seek(struct mem_table *table, size_t row);
