// SPDX-License-Identifier: GPL-2.0-only
/* Questions about findings that several renderers ask. */
#pragma once

#include "util/view/findings.h"

/* The sum over the finding of the line at @line; without one, the line's own. */
const struct line_summary *findings_total(const struct findings *findings, size_t line);

/* From the run's first sample. */
struct run_span {
	uint64_t from_ns, until_ns;
};

struct run_span findings_span(const struct findings *findings, const struct line_summary *summary);

/* What a headline shows: the contended share of a finding, the whole share of any other line. */
double summary_share(const struct line_summary *summary);

/* Both answer without a pass over the recording where it has no such data. */
struct latency_summary findings_latency(const struct findings *findings, size_t line);
const struct caller *findings_callers(const struct findings *findings, size_t line, size_t access,
				      struct arena *arena);

/* An object of unknown size is taken to fill the line. Without an object, all is unknown. */
const struct line_object *access_object(const struct line_access *access,
					const struct line_detail *detail);
bool object_is_used(const struct line_object *object, const struct line_detail *detail);

/* Whether both are known to come from one source line, or from one function without source. */
bool accesses_share_statement(const struct line_access *a, const struct line_access *b);

/* @history may be NULL. */
bool history_has_times(const struct contention_history *history);

/* The word of the JSON and CSV output. */
const char *size_origin_word(enum size_origin origin);
