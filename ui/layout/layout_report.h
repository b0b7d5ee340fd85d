// SPDX-License-Identifier: GPL-2.0-only
/* The layout of types in all its forms. */
#pragma once

#include "ui/format/document.h"
#include "util/view/layout_view.h"

/* Each shows the first @top types. */
void layout_report_compose(struct document *document, const struct layout_view *view, size_t top);
void layout_report_write_json(FILE *out, const struct layout_view *view, size_t top);
/* A row for each member. */
void layout_report_write_csv(FILE *out, const struct layout_view *view, size_t top);
