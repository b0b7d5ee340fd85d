// SPDX-License-Identifier: GPL-2.0-only
/* What the text, the browser and the page say about findings. Results are raw text in @arena. */
#pragma once

#include "ui/format/phrases.h"
#include "ui/format/style.h"

struct verdict_words {
	const char *label; /* "FALSE SHARING" */
	const char *meaning; /* a sentence */
	enum style style;
};

/* Why cache lines matter, for a newcomer. */
extern const char words_introduction[];

const struct verdict_words *verdict_words(enum verdict verdict);
/* "inferred from timing"; "" without evidence. */
const char *words_evidence(enum evidence evidence);

/* "2 findings on 3 cache lines in 5000 samples from Arm SPE" */
const char *words_overview(struct arena *arena, const struct findings *findings);
/* "2 threads on 2 CPUs" */
const char *words_parties(struct arena *arena, const struct line_summary *line);
/* When in the run it was contended, and how much of its time; NULL if the samples do not tell. */
const char *words_when(struct arena *arena, const struct findings *findings,
		       const struct line_summary *total);
/* Which of its finding's lines the one at @line is; NULL if there is no other. */
const char *words_which_line(struct arena *arena, const struct findings *findings, size_t line);
/* Sentences on how far to trust the verdict of the line at @line, and of its finding. */
const char *words_trust(struct arena *arena, const struct findings *findings, size_t line,
			const struct line_detail *detail);
/* A sentence on the listed lines that are no finding, or NULL. */
const char *words_other_lines(struct arena *arena, const struct findings *findings);

/* The function that holds the srcline, else the place in its binary. */
const char *words_function(struct arena *arena, const struct line_access *access);

/* The code that people are shown for an access: its own frame, if that is known. */
struct code_words {
	const char *function, *srcline; /* the srcline may be NULL */
	const char
		*library_function; /* where the access is, if @function only led to it; or NULL */
};

struct code_words words_code(struct arena *arena, const struct line_access *access);
