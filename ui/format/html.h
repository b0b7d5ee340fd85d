// SPDX-License-Identifier: GPL-2.0-only
/* Writes one page that needs no other file. Markup is given as is; text is raw and gets escaped. */
#pragma once

#include <stdio.h>

#include "util/base/notes.h"

void html_text(FILE *out, const char *text);
/* `<tag attributes>text</tag>` for @opening "tag attributes". */
void html_element(FILE *out, const char *opening, const char *text);

/* The head with the style sheet, and @title as the first heading. */
void html_begin_page(FILE *out, const char *title);
/* Names the recording. Either may be NULL. */
void html_origin(FILE *out, const char *file, const char *host);
/* @notes may be NULL. They come last, when all are known, and warnings are displayed first. */
void html_end_page(FILE *out, const struct notes *notes);
