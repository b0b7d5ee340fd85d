// SPDX-License-Identifier: GPL-2.0-only
/* The findings as a report to read. Warnings are left for standard error. */
#pragma once

#include "ui/c2c/finding_text.h"
#include "ui/format/printer.h"

/* Prints the first @top findings, and says how to get the rest. */
void findings_print(const struct printer *printer, const struct findings *findings, size_t top,
		    struct finding_extras extras);
