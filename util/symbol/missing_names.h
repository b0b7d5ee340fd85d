// SPDX-License-Identifier: GPL-2.0-only
/* Tells the user which setting of the compiler gives the names that a binary lacks. */
#pragma once

#include "util/base/notes.h"
#include "util/symbol/elf_file.h"

enum missing_names {
	MISSING_DEBUG_INFO, /* in all of the binary */
	MISSING_UNIT, /* for the code that was sampled */
	MISSING_TYPES, /* that code has line tables only */
};

/* Adds a remark on @image, which was recorded as @path. */
void missing_names_explain(struct notes *notes, const struct elf_file *image, const char *path,
			   enum missing_names what);

/* " With Cargo, ..." if -g is not how the binary's toolchain is told; else "". */
const char *missing_names_setting(const struct elf_file *image);

/* The options with which a Java virtual machine writes the names of its methods when it exits. */
#define JAVA_MAP_OPTIONS "-XX:+UnlockDiagnosticVMOptions -XX:+DumpPerfMapAtExit"
