// SPDX-License-Identifier: GPL-2.0-only
/* Finds the word that a mistyped one was meant to be. */
#pragma once

#include "util/base/error.h"

struct suggestion {
	const char *typed;
	const char *best; /* NULL until a candidate is near enough */
	unsigned distance;
};

/* Offer each valid word in turn. @candidate must outlive the suggestion. */
void suggestion_offer(struct suggestion *suggestion, const char *candidate);

/* Sets "did you mean" as the remedy of @err, if there is a suggestion. Returns false. */
bool suggestion_remedy(const struct suggestion *suggestion, const char *prefix, struct error *err);
