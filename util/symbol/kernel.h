// SPDX-License-Identifier: GPL-2.0-only
/* The recorded kernel: its symbols from vmlinux or kallsyms, and where it was loaded. */
#pragma once

#include "util/machine/mapping.h"
#include "util/symbol/binary.h"

struct kernel {
	const struct mapping *text;
	struct binary *image;
	struct binary *modules; /* by their addresses in the recording */
	uint64_t bias; /* a recorded address minus the image's own */
	char *kallsyms; /* the file that gave symbols, or NULL */
};

/* @text is the mapping of the kernel's image, or NULL. What cannot be had becomes a note. */
void kernel_init(struct kernel *kernel, struct binary_context *context, const struct mapping *text);

bool kernel_is_image(const struct backing *backing);

void kernel_fini(struct kernel *kernel);
