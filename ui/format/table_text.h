// SPDX-License-Identifier: GPL-2.0-only
/* Tables in aligned columns. Nothing is cut, so rows may be wider than the sheet. */
#pragma once

#include "ui/format/printer.h"
#include "util/view/table.h"

void table_print(const struct printer *printer, const struct table *table);

/* With the titles and remarks. Warnings are left for standard error. */
void table_set_print(const struct printer *printer, const struct table_set *set);
