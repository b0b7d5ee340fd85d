// SPDX-License-Identifier: GPL-2.0-only
/* The summary in all its forms. */
#pragma once

#include "ui/format/document.h"
#include "util/view/time_view.h"

/* With at most @top threads, or else pools, in the picture. */
void summary_report_compose(struct document *document, const struct summary_view *view, size_t top);

/* The split of the time and the main cause, in a few lines: to go above another report. */
void summary_report_compose_brief(struct document *document, const struct summary_view *view);

void summary_report_write_json(FILE *out, const struct summary_view *view);
/* A row for each thread. */
void summary_report_write_csv(FILE *out, const struct summary_view *view);
