// SPDX-License-Identifier: GPL-2.0-only
/* The five sections of `perf c2c report --stdio`, with its labels, columns and spacing. */
#pragma once

#include <stdio.h>

#include "util/view/pareto.h"

struct pareto_style {
	unsigned node_detail; /* how often -N was given */
	bool full_symbols, no_source;
};

/* The first three sections. */
void pareto_print_totals(const struct pareto *pareto, FILE *out);

void pareto_print_line_table(const struct pareto *pareto, FILE *out);
void pareto_print_distribution(const struct pareto *pareto, const struct pareto_style *style,
			       FILE *out);
