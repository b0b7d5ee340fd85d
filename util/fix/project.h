// SPDX-License-Identifier: GPL-2.0-only
/*
 * The source files in and below the current folder, which are all that a patch may change. They
 * are listed, read and parsed when first needed, and never written. Zeroed is ready. One thread.
 */
#pragma once

#include "util/base/array.h"
#include "util/fix/syntax.h"
#include "util/view/line_data.h"

struct project_file {
	struct source_text text;
	enum source_language language; /* by its name; a .h file counts as C */
	bool is_header;
};

struct project {
	bool is_listed, is_too_large;
	ARRAY(struct project_file *) files; /* by path */
	struct arena arena;
};

/* Both are absolute, and have no links or dots. */
bool path_lies_in(const char *path, const char *folder);

/* Whether a file's name is that of a source in a language that can be patched. */
bool project_is_source_name(const char *path);

/* Lists the files, and reads those of @language; C and C++ count as one. */
bool project_read(struct project *project, enum source_language language, struct error *err);

bool project_file_is_in(const struct project_file *file, enum source_language language);

/* Whether a file that has been read has @word, other than as a part of a longer name. */
bool project_file_has_word(const struct project_file *file, const char *word, size_t length);

/* Parses a file that has been read, once. A header gets the grammar of @language. */
bool project_parse(struct project *project, struct project_file *file,
		   enum source_language language, struct error *err);

/* Reads the files of @language, and parses those that have @word. */
bool project_parse_with(struct project *project, enum source_language language, const char *word,
			size_t length, struct error *err);

/*
 * The parsed C or C++ file in which debug information says that @what is declared. NULL if it is
 * not the project's, or has changed since the binary was built.
 */
struct project_file *project_locate(struct project *project, const struct declaration_site *site,
				    const char *what, enum source_language language,
				    struct error *err);

/* Fails if @file was written after the binary that @site is from. */
bool project_check_age(const struct source_text *file, const struct declaration_site *site,
		       struct error *err);

void project_fini(struct project *project);
