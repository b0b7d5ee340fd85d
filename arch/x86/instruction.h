// SPDX-License-Identifier: GPL-2.0-only
/* x86-64 instructions, decoded by Zydis. */
#pragma once

#include "util/code/instruction.h"

extern const struct instruction_set x86_instruction_set;
