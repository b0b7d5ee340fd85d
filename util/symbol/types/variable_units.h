// SPDX-License-Identifier: GPL-2.0-only
/*
 * Which unit defines the variable at an address. DWARF has no index for that, and parsing every
 * unit of a large program takes many seconds. So the raw bytes are searched for addresses, once,
 * and only the units in which one occurs are parsed.
 */
#pragma once

#include "util/symbol/debug_info.h"

/* Its entry, or NULL. */
Dwarf_Die *debug_info_variable(struct debug_info *info, const struct elf_file *image,
			       const struct linked_variable *variable);
