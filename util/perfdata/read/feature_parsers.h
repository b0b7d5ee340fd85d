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

void features_fini(struct features *features);
