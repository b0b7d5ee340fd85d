// SPDX-License-Identifier: GPL-2.0-only
/* The lock report in all its forms. */
#pragma once

#include "ui/format/document.h"
#include "util/view/time_view.h"

/* Each shows the first @top locks. */
void lock_report_compose(struct document *document, const struct lock_view *view, size_t top);
void lock_report_write_json(FILE *out, const struct lock_view *view, size_t top);
/* A row for each waiter and each holder. */
void lock_report_write_csv(FILE *out, const struct lock_view *view, size_t top);
