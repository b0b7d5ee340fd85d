// SPDX-License-Identifier: GPL-2.0-only
/* AArch64 instructions, decoded by table. There is no disassembler. */
#pragma once

#include "util/code/instruction.h"

extern const struct instruction_set arm64_instruction_set;
