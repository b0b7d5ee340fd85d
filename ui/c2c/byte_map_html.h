// SPDX-License-Identifier: GPL-2.0-only
/* The picture of a line's bytes, as a grid. */
#pragma once

#include <stdio.h>

#include "ui/c2c/byte_map.h"

void html_byte_map(FILE *out, const struct byte_map *map);
