// SPDX-License-Identifier: GPL-2.0-only
/* Patterns that name known cases of false sharing. Zeroed is empty. */
#pragma once

#include "util/view/findings.h"

struct exemption {
	const char *pattern;
	bool used;
};

struct exemptions {
	ARRAY(struct exemption) list;
};

/*
 * Whether a pattern is the key of the line's finding, or matches the whole of a name that the
 * line's accesses involve: a member, a variable, a type, an allocation site, a function, a source
 * file or line, or a binary. Only * and ? are special, since brackets are part of names.
 */
bool exemptions_cover(struct exemptions *exemptions, const struct findings *findings, size_t line);
