// SPDX-License-Identifier: GPL-2.0-only
/* C++ and Rust (legacy and v0) names, through libiberty. */
#pragma once

#include "util/base/arena.h"

/* @name as the programmer wrote it, without parameters; @name itself if it is not mangled. */
const char *demangle(const char *name, struct arena *arena);
