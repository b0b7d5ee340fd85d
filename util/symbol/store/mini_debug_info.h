// SPDX-License-Identifier: GPL-2.0-only
/* The symbols that Fedora, RHEL and Android keep in a stripped binary: an ELF file, packed by xz.
 */
#pragma once

#include "util/symbol/elf_file.h"

/* Opens what is in the .gnu_debugdata section of @image. False if there is none, or it is damaged.
 */
bool mini_debug_info_open(const struct elf_file *image, struct elf_file *file);
