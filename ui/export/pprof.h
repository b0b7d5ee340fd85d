// SPDX-License-Identifier: GPL-2.0-only
/* pprof's format: a protocol buffer, compressed with gzip, that needs no binary to be read. */
#pragma once

#include <stdio.h>

#include "ui/export/stack_profile.h"

void pprof_write(FILE *out, const struct stack_profile *profile);
