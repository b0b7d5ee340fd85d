// SPDX-License-Identifier: GPL-2.0-only
/* Builds, records and times a program in two copies of its folder: as it is, and with a patch. */
#pragma once

#include <regex.h>

#include "util/fix/trial/speedup.h"
#include "util/fix/trial/workspace.h"

struct bench_options {
	const char *build; /* for the shell */
	char *const *command;
	const char *metric; /* a regular expression; NULL for wall time */
	bool higher_is_better;
	unsigned pairs;
	uint64_t budget_ns;
	/* Told what begins now; @total is 0 for a step that is not one of several. May be NULL. */
	void (*announce)(const char *step, unsigned done, unsigned total);
};

enum bench_side {
	SIDE_BEFORE,
	SIDE_AFTER,
};

/* After any failure, the workspace has the output of the command that failed. */
struct bench {
	const struct bench_options *options;
	struct workspace workspace;
	const char *copies[2]; /* by side */
	regex_t metric;
	bool has_metric;
};

/* Call fini on failure too. */
bool bench_open(struct bench *bench, const struct bench_options *options, struct notes *notes,
		struct error *err);

/* Copies the folder, applies @patch unless it is NULL, and builds. */
bool bench_build(struct bench *bench, enum bench_side side, const char *patch, struct error *err);

/* Runs the command once, for its wall time or its metric. */
bool bench_measure(struct bench *bench, enum bench_side side, double *figure, struct error *err);

/*
 * Records the command; @densely is for one that was too short for the software sampler's usual
 * rate. Returns the file, which lasts until the side is recorded again; or NULL.
 */
const char *bench_record(struct bench *bench, enum bench_side side, bool densely,
			 struct error *err);

/* Measures both sides in pairs, and stops early rather than take more than @share of the time left.
 */
bool bench_compare(struct bench *bench, double share, struct speedup *speedup, struct error *err);

void bench_fini(struct bench *bench);
