// SPDX-License-Identifier: GPL-2.0-only
/* Names a group's call paths: one caller for each function and source line, inlined ones too. */
#pragma once

#include "util/analysis/callers/call_paths.h"
#include "util/symbol/symbols.h"
#include "util/view/findings.h"

/*
 * The tree of @group in @arena, or NULL if that has no sample. The root is the function that was
 * sampled. Where there are several, the root has no name and they are its callers.
 */
const struct caller *caller_tree_build(const struct call_paths *paths, uint64_t group,
				       struct symbols *symbols, struct arena *arena);

/* The same, of only the chains that lead through @call, unless that is NULL. */
const struct caller *caller_tree_build_through(const struct call_paths *paths, uint64_t group,
					       const struct code_position *call,
					       struct symbols *symbols, struct arena *arena);
