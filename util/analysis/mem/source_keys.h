// SPDX-License-Identifier: GPL-2.0-only
/* The sort keys for what the processor says about an access. */
#pragma once

#include "util/analysis/mem/key.h"

mem_labeller label_op, label_level, label_snoop, label_tlb, label_locked, label_blocked;
mem_labeller label_transaction, label_code_page_size, label_data_page_size;
