// SPDX-License-Identifier: GPL-2.0-only
/* Numbers and names put in words. Results are raw text, in @arena unless constant. */
#pragma once

#include "util/view/findings.h"

/* "1 thread", "2 threads" */
const char *words_count(struct arena *arena, uint64_t count, const char *noun);
/* "61%", "4.2%", "<0.1%" */
const char *words_share(struct arena *arena, double share);
/* "0-3,8" */
const char *words_ids(struct arena *arena, struct id_list list);
/* "1.25 s", "40 ms" */
const char *words_duration(struct arena *arena, double ns);
/* "median 80, p90 210, p99 400, longest 912 cycles" */
const char *words_latency(struct arena *arena, struct latency_summary latency);
/* If @name is wider than @width, it loses its arguments and then its outer scopes. */
const char *words_short_name(struct arena *arena, const char *name, unsigned width);
/* Cuts the start of @name to fit @width: the end of a path tells it from its neighbours. */
const char *words_tail(struct arena *arena, const char *name, unsigned width);
