// SPDX-License-Identifier: GPL-2.0-only
/* Gives each element of a C or C++ array of numbers a line, by a struct around it. */
#pragma once

#include "util/fix/c/c_index.h"

/*
 * @name is the array's, in its declaration. Fails unless every use of it is known to reach one
 * element only: a pointer that steps from one to the next would land in the padding.
 */
bool array_slots_patch(struct c_index *index, const struct syntax_node *name);
