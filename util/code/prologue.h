// SPDX-License-Identifier: GPL-2.0-only
/*
 * Of a sleeping thread, /proc shows only the IP and the stack pointer. A function whose unwind rule
 * starts from the frame pointer would end the walk, but its prologue tells where that points.
 */
#pragma once

#include "util/code/image.h"

/*
 * How far the frame pointer is above the stack pointer during the call at @addr. False unless the
 * function keeps that distance fixed, which alloca() and arguments on the stack do not.
 */
bool prologue_frame_distance(const struct image *image, const struct instruction_set *set,
			     uint64_t addr, uint64_t *distance);
