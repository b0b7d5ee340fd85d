// SPDX-License-Identifier: GPL-2.0-only
/* Tells the data of the toolchain and of a language's library from what the user can edit. */
#pragma once

#include <stdbool.h>

/* For a Go type or variable with its package: "sync.Mutex", "runtime.sched", "[]int". */
bool go_name_is_standard(const char *name);

/* @symbol is as linked, and @module the file name of the binary that defines it. */
bool variable_is_standard(const char *symbol, const char *module);
