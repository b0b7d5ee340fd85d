// SPDX-License-Identifier: GPL-2.0-only
/*
 * Contention over time: a chart for the whole recording, and a strip for each of the first
 * findings.
 */
#pragma once

#include "ui/c2c/line_table.h"
#include "ui/format/sheet.h"

/* @history may be NULL. Each strip is offered by its line's position. */
void history_draw(struct sheet *sheet, const struct contention_history *history,
		  struct line_names *names);
