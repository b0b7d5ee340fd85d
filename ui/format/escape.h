// SPDX-License-Identifier: GPL-2.0-only
/* Keeps text from a recording from acting on a terminal. Thread-safe. */
#pragma once

#include <stdbool.h>
#include <stdio.h>

#include "util/base/buffer.h"

/*
 * Appends @text with each control character, direction override and byte that is not UTF-8
 * spelled as \xNN.
 */
void escape_terminal(struct buffer *out, const char *text);

/* Prints @prefix, then the formatted text, escaped, and ends the line. */
void escape_print_line(FILE *out, const char *prefix, const char *format, ...) PRINTF_LIKE(3, 4);

/* Whether the character is a control or a direction override. */
bool acts_on_terminal(uint32_t code);

/* The length of the valid UTF-8 character at @text, stored in @code; 0 if there is none. */
size_t utf8_decode(const char *text, uint32_t *code);
