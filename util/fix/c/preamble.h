// SPDX-License-Identifier: GPL-2.0-only
/* What a patch adds at the top of a C or C++ file. */
#pragma once

#include "util/fix/patch.h"

/* Adds #include <@header> among the file's first includes, unless it is there. */
void preamble_include(struct patch *patch, const struct source_text *file, const char *header);

/* Where definitions go: the start of the line after the first includes. */
uint32_t preamble_end(const struct source_text *file);
