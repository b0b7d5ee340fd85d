// SPDX-License-Identifier: GPL-2.0-only
/* The picture of a line's bytes: members above, a row for each thread below. */
#pragma once

#include "ui/c2c/byte_map.h"
#include "ui/format/sheet.h"

void byte_map_draw(struct sheet *sheet, unsigned indent, const struct byte_map *map);
