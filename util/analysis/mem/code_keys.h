// SPDX-License-Identifier: GPL-2.0-only
/* The sort keys for the instruction that made an access. */
#pragma once

#include "util/analysis/mem/key.h"

mem_labeller label_symbol, label_symbol_offset, label_instruction, label_symbol_size, label_ip;
mem_labeller label_code_module, label_module_size, label_srcline, label_srcfile;
