// SPDX-License-Identifier: GPL-2.0-only
/* The addresses in a line of `script`, with as much of their names as the fields ask for. */
#pragma once

#include "util/base/buffer.h"
#include "util/view/sample_row.h"

/* "          401136 main+0x10 (/usr/bin/app)" */
void place_text_add(struct buffer *out, const struct row_place *place, uint32_t fields);

/* On a line of its own, if it is known. */
void place_text_add_srcline(struct buffer *out, const struct row_place *place);

/* Ends the current line, then adds one for each frame. */
void place_text_add_chain(struct buffer *out, const struct sample_row *row);

void place_text_add_branches(struct buffer *out, const struct sample_row *row);
