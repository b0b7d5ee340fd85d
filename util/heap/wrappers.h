// SPDX-License-Identifier: GPL-2.0-only
/* Tells code that allocates on behalf of its caller from the user's own. */
#pragma once

#include <stdbool.h>

/*
 * Whether a frame belongs to a runtime or standard library, or to a well-known wrapper. @function
 * is demangled, @source is its source file and @binary the path of its object; any may be NULL.
 */
bool wrappers_include(const char *function, const char *source, const char *binary);

/* Whether the name suggests a wrapper of the user's, so that its callers are worth knowing. */
bool wrappers_suspect(const char *function);
