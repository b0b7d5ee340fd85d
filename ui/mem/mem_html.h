// SPDX-License-Identifier: GPL-2.0-only
/* The memory report as one page. */
#pragma once

#include <stdio.h>

#include "util/view/mem_view.h"

void mem_view_write_html(FILE *out, const struct mem_view *view);
