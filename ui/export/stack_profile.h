// SPDX-License-Identifier: GPL-2.0-only
/* A report as call stacks with counts and labels: what pprof and flame graphs read. One thread. */
#pragma once

#include "util/base/intern.h"
#include "util/view/findings.h"

/* All texts are interned and escaped, and all but @function may be NULL. */
struct stack_frame {
	const char *function, *srcline, *module, *build_id;
};

struct stack_label {
	const char *key, *text;
	enum label_place {
		LABEL_ONLY,
		LABEL_OUTERMOST, /* folded stacks have no labels, so there it is a frame */
		LABEL_INNERMOST,
	} place;
};

struct stack_sample {
	const struct stack_frame *frames; /* innermost first */
	size_t frame_count;
	const struct stack_label *labels;
	size_t label_count;
	uint64_t samples, weight;
	uint64_t ticks; /* the samples, but one from a window counts for its gap too */
};

/* Zeroed is empty. */
struct stack_profile {
	const char *weight_name, *weight_unit; /* NULL if samples have no weight */
	uint64_t duration_ns;
	const struct notes *notes;
	ARRAY(struct stack_sample) samples;
	struct intern texts;
};

/*
 * Adds a copy of @own, whose texts may be raw: one for each path of @callers, which may be NULL.
 * The tree's root is the last of @own's frames. The weight is divided as the ticks are.
 */
void stack_profile_add(struct stack_profile *profile, const struct stack_sample *own,
		       const struct caller *callers);

void stack_profile_fini(struct stack_profile *profile);
