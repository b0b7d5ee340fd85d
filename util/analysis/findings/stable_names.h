// SPDX-License-Identifier: GPL-2.0-only
/*
 * Names for the data and the code of an access that are the same in every run, build and host.
 * They hold no address, array index or line number. Results are in @arena.
 */
#pragma once

#include "util/view/findings.h"

/*
 * "server.stats.hits". It ends at a struct that fits in a line, since which of its members get
 * sampled is chance. Objects of one struct type have one name. Data that has no name of its own is
 * known by the function that allocates it, else by the own code that uses it.
 */
const char *stable_data_name(const struct line_detail *detail, size_t position, uint32_t line_size,
			     struct arena *arena);

/* The function that holds the instruction. Without symbols it is a place in the binary, which a
 * rebuild may move. */
const char *stable_code_name(const struct line_access *access, struct arena *arena);
