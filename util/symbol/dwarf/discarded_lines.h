// SPDX-License-Identifier: GPL-2.0-only
/* Keeps the line rows of code that the linker dropped away from the code that it kept. */
#pragma once

#include "util/base/buffer.h"
#include "util/symbol/elf_file.h"

/*
 * If such rows of the line table at @offset in @file would reach the binary's code, fills @out with
 * a copy of the table without them, and returns true.
 */
bool discarded_lines_remove(const struct elf_file *file, uint64_t offset, uint64_t code_start,
			    uint64_t code_end, struct buffer *out);
