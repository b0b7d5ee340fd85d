// SPDX-License-Identifier: GPL-2.0-only
/* Keeps text from a recording from acting on a terminal. Thread-safe. */
#pragma once

#include "util/base/buffer.h"

/*
 * Appends @text with each control character, direction override and byte that is not UTF-8
 * spelled as \xNN.
 */
void escape_terminal(struct buffer *out, const char *text);

/* The length of the valid UTF-8 character at @text, which it stores in @code; 0 if there is none.
 */
size_t utf8_decode(const char *text, uint32_t *code);
