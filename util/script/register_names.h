// SPDX-License-Identifier: GPL-2.0-only
/* The registers of a sample, under perf's names. */
#pragma once

#include "util/base/cursor.h"
#include "util/view/sample_row.h"

enum {
	REGISTERS_MAX = 64
};

/* Pairs each bit of @mask with the next of @values. @arch is the recording's, or NULL. */
size_t registers_name(struct row_register named[REGISTERS_MAX], const char *arch, uint64_t mask,
		      struct cursor values);
