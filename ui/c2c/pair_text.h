// SPDX-License-Identifier: GPL-2.0-only
/* One pair of functions, with the lines that they fight over. */
#pragma once

#include "ui/c2c/line_table.h"
#include "ui/format/sheet.h"

/* Each line is offered by its position. */
void pair_draw(struct sheet *sheet, const struct function_pair *pair, struct line_names *names);
