// SPDX-License-Identifier: GPL-2.0-only
/* Folded stacks, the input of flame graph tools: "main;work;stats.hits 120". */
#pragma once

#include <stdio.h>

#include "ui/export/stack_profile.h"

/* One line for each distinct stack, sorted, with its ticks. */
void folded_write(FILE *out, const struct stack_profile *profile);
