// SPDX-License-Identifier: GPL-2.0-only
/* A diff for people. */
#pragma once

#include "ui/format/printer.h"
#include "util/view/diff.h"

/* Of each kind of change, the first few. Warnings are left for standard error. */
void diff_print(const struct printer *printer, const struct diff *diff);
