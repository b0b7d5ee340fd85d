// SPDX-License-Identifier: GPL-2.0-only
/*
 * Recognises, by name, the code of language runtimes, standard libraries, allocators and system
 * headers, for C, C++, Rust, Go and Fortran. Any argument may be NULL. Thread-safe.
 */
#pragma once

#include <stdbool.h>

/* Whether the file at @path is such a library, wherever it is installed. */
bool runtime_has_binary(const char *path);

/* For code that is linked or inlined into a program. @function is demangled. */
bool runtime_has_function(const char *function, const char *source);

/* Whether @function, without its return type, matches a shell pattern. They end with NULL. */
bool function_name_matches(const char *function, const char *const *patterns);
