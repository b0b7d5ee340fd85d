// SPDX-License-Identifier: GPL-2.0-only
/* The code behind one access: its source, its instructions and its callers. */
#pragma once

#include "ui/tui/page.h"
#include "util/view/findings.h"

/* @key is 'a' to start at the instructions, 'c' at the callers; any other at the source. */
struct page *code_page_new(const struct findings *findings, size_t line, size_t access, int key);
