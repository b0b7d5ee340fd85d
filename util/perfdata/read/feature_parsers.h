// SPDX-License-Identifier: GPL-2.0-only
/* Turns the body of each feature section that we know into members of struct features. */
#pragma once

#include "util/base/cursor.h"
#include "util/perfdata/features.h"

struct feature_parser {
	enum feature feature;
	const char *title; /* for messages */
	/* Fails only at a limit. Damage sets in->overran. */
	bool (*parse)(struct features *features, struct cursor *in, struct error *err);
};

/* In the order to apply them. Ends with a NULL title. */
extern const struct feature_parser feature_parsers[];

/* Steps over a feature's string and returns a copy in @arena. */
const char *feature_string(struct cursor *in, struct arena *arena);

void features_fini(struct features *features);
