// SPDX-License-Identifier: GPL-2.0-only
/* The reports in other tools' formats: pprof, folded stacks and SARIF. */
#pragma once

#include "cmd/options/mem_options.h"
#include "cmd/options/output_options.h"
#include "util/analysis/findings/findings_source.h"
#include "util/view/mem_view.h"

static inline bool format_is_export(enum output_format format)
{
	return format == FORMAT_PPROF || format == FORMAT_FOLDED || format == FORMAT_SARIF;
}

/* @top is 0 for all. */
void export_findings(struct output *output, struct findings_source *source, size_t top);

/* Refuses the options that make no sense in @format. */
bool export_check_mem(enum output_format format, const struct mem_options *options,
		      struct error *err);

/* The options that give the view for export_mem(). They use @text. */
struct mem_options export_mem_options(const struct mem_options *given, enum sample_source source,
				      struct buffer *text);

void export_mem(struct output *output, const struct mem_view *view);
