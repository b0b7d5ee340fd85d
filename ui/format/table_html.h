// SPDX-License-Identifier: GPL-2.0-only
/* Tables that sort at a click on a column's title. */
#pragma once

#include <stdio.h>

#include "util/view/table.h"

/* Without its title. A page cannot hold any number of rows: it says how many it left out. */
void html_table(FILE *out, const struct table *table);

/* A whole page. */
void table_set_write_html(FILE *out, const struct table_set *set);
