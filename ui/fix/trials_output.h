// SPDX-License-Identifier: GPL-2.0-only
/* The results of `c2c try`, for people and as JSON. */
#pragma once

#include "ui/format/printer.h"
#include "util/view/trials.h"

void trials_print(const struct printer *printer, const struct trials *trials);
void trials_write_json(FILE *out, const struct trials *trials);
