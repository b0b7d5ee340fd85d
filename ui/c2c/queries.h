// SPDX-License-Identifier: GPL-2.0-only
/* Questions about findings that several renderers ask. */
#pragma once

#include "util/view/findings.h"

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
