// SPDX-License-Identifier: GPL-2.0-only
/* A recording's overview as text and as JSON. */
#pragma once

#include "ui/format/printer.h"
#include "util/view/overview.h"

/* Leaves out what is unknown. With the remarks; warnings are left for standard error. */
void overview_print(const struct printer *printer, const struct overview *overview,
		    const struct notes *notes);

/* A section of fields is an object, or null if it has none; a table is an array. */
void overview_write_json(FILE *out, const struct overview *overview, const struct notes *notes);
