// SPDX-License-Identifier: GPL-2.0-only
/* A field of the memory report that is computed from the samples of a row. */
#pragma once

#include "util/machine/machine.h"
#include "util/sample/mem_sample.h"

enum mem_amount {
	AMOUNT_SAMPLES,
	AMOUNT_COST, /* the weight, with 0 taken as 1; without memory samples, the period */
	AMOUNT_PERIOD,
	AMOUNT_WEIGHT,
	AMOUNT_WEIGHT2,
	AMOUNT_WEIGHT3,
};

enum measure_form {
	FORM_TOTAL,
	FORM_MEAN,
	FORM_OVERHEAD, /* a share of the event's cost */
	FORM_BREAKDOWN, /* shares of the row's cost, in a column for each part */
	FORM_PERCENTILE, /* of the weights */
};

struct measure_part {
	const char *name, *title;
};

/* The part that a sample adds to. A measure without parts counts only the samples of part 0. */
typedef size_t measure_classifier(const struct machine *machine, const struct mem_sample *sample);

struct mem_measure {
	const char *name, *title;
	enum measure_form form;
	enum mem_amount amount;
	measure_classifier *part_of; /* NULL if every sample counts */
	const struct measure_part *parts;
	size_t part_count;
	unsigned percent;
	bool own; /* not one of perf's */
	const char *why_refused; /* for a field of perf's that we refuse: why */
};

/* In perf's order, which decides what a prefix means. Overhead is first; a NULL name ends it. */
extern const struct mem_measure mem_measures[];
