// SPDX-License-Identifier: GPL-2.0-only
/* Function names from one file on this machine, for a recorder, which has no timeline yet. */
#pragma once

#include <stdint.h>

struct symbol_file;

/* Never NULL: a file that cannot be read finds nothing. */
struct symbol_file *symbol_file_open(const char *path);

/* The demangled name of the function at @file_offset, or NULL. It lasts until the close. */
const char *symbol_file_function(struct symbol_file *file, uint64_t file_offset);

void symbol_file_close(struct symbol_file *file);
