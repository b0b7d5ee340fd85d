// SPDX-License-Identifier: GPL-2.0-only
#include "util/fix/project.h"

#include <ctype.h>
#include <errno.h>
#include <fts.h>
#include <sys/stat.h>

#include "util/base/clock.h"
#include "util/base/file.h"
#include "util/base/scoped.h"

enum {
	MAX_ENTRIES = 500000,
	MAX_PARSED_BYTES = 16 << 20,
	MAX_READ_BYTES = 1 << 30,
};

static const struct source_suffixes {
	const char *suffixes;
	enum source_language language;
	bool is_header;
} suffix_table[] = {
	{ ".c", LANGUAGE_C },
	{ ".h .inc", LANGUAGE_C, true },
	{ ".cc .cpp .cxx .c++ .C .cppm .cu", LANGUAGE_CXX },
	{ ".hh .hpp .hxx .h++ .H .tcc .inl .ipp .tpp", LANGUAGE_CXX, true },
	{ ".go", LANGUAGE_GO },
	{ ".rs", LANGUAGE_RUST },
};

static const struct source_suffixes *suffixes_of(const char *path)
{
	const char *suffix = strrchr(path, '.');

	for (size_t i = 0; suffix && i < COUNT_OF(suffix_table); i++)
		if (word_is_among(suffix, strlen(suffix), suffix_table[i].suffixes))
			return &suffix_table[i];
	return NULL;
}

bool path_lies_in(const char *path, const char *folder)
{
	size_t length = strlen(folder) - !strcmp(folder, "/");

	return !strncmp(path, folder, length) && (path[length] == '/' || !path[length]);
}

bool project_is_source_name(const char *path)
{
	return suffixes_of(path);
}

/* Hidden folders hold version control and caches; Cargo tags its output as a cache. */
static bool holds_no_sources(const FTSENT *folder)
{
	SCOPED_FREE char *tag = xasprintf("%s/CACHEDIR.TAG", folder->fts_path);

	return folder->fts_level && (folder->fts_name[0] == '.' || !access(tag, F_OK));
}

static void add_file(struct project *project, const char *path)
{
	const struct source_suffixes *kind = suffixes_of(path);

	if (!kind)
		return;
	struct project_file *file = ARENA_NEW(&project->arena, struct project_file, 1);

	*file = (struct project_file){ { arena_strdup(&project->arena, path + strlen("./")) },
				       kind->language,
				       kind->is_header };
	ARRAY_PUSH(&project->files, file);
}

static int compare_paths(const void *left, const void *right)
{
	return strcmp((*(struct project_file *const *)left)->text.path,
		      (*(struct project_file *const *)right)->text.path);
}

static bool list_files(struct project *project, struct error *err)
{
	FTS *walk = fts_open((char *[]){ ".", NULL }, FTS_PHYSICAL | FTS_NOCHDIR, NULL);
	size_t seen = 0;

	if (!walk)
		return error_system(err, errno, "cannot list the current folder");
	for (FTSENT *entry; seen++ < MAX_ENTRIES && (entry = fts_read(walk));) {
		if (entry->fts_info == FTS_D && holds_no_sources(entry))
			fts_set(walk, entry, FTS_SKIP);
		else if (entry->fts_info == FTS_F)
			add_file(project, entry->fts_path);
	}
	fts_close(walk);
	ARRAY_SORT(&project->files, compare_paths);
	project->is_listed = true;
	project->is_too_large = seen > MAX_ENTRIES;
	return true;
}

static bool read_text(struct source_text *text, size_t *room, struct arena *arena,
		      struct error *err)
{
	SCOPED_CLOSE int fd = file_open_regular(text->path, err);
	struct stat status;

	if (fd < 0)
		return false;
	if (fstat(fd, &status))
		return error_system(err, errno, "cannot read %s", text->path);
	if ((uint64_t)status.st_size > *room)
		return error_set(err, "the current folder has more than %d MiB of sources",
				 MAX_READ_BYTES >> 20);
	char *bytes = ARENA_NEW(arena, char, status.st_size + 1);

	if (!file_read_at(fd, bytes, status.st_size, 0))
		return error_system(err, errno, "cannot read %s", text->path);
	*room -= status.st_size;
	text->bytes = bytes;
	text->size = status.st_size;
	text->modified_ns = (int64_t)status.st_mtim.tv_sec * NS_PER_SECOND + status.st_mtim.tv_nsec;
	return true;
}

bool project_file_is_in(const struct project_file *file, enum source_language language)
{
	bool is_c_family = language == LANGUAGE_C || language == LANGUAGE_CXX;

	return is_c_family ? file->language == LANGUAGE_C || file->language == LANGUAGE_CXX :
			     file->language == language;
}

bool project_read(struct project *project, enum source_language language, struct error *err)
{
	size_t room = MAX_READ_BYTES;

	if (!project->is_listed && !list_files(project, err))
		return false;
	if (project->is_too_large)
		return error_set(
			err, "the current folder has more than %d files; go to the program's own",
			MAX_ENTRIES);
	ARRAY_FOR_EACH(file, &project->files)
		if (project_file_is_in(*file, language) && !(*file)->text.bytes &&
		    !read_text(&(*file)->text, &room, &project->arena, err))
			return false;
	return true;
}

static bool is_in_name(char letter)
{
	return isalnum((unsigned char)letter) || letter == '_';
}

bool project_file_has_word(const struct project_file *file, const char *word, size_t length)
{
	const char *start = file->text.bytes, *end = start + file->text.size;

	for (const char *at = start; length && (at = memmem(at, end - at, word, length)); at++)
		if ((at == start || !is_in_name(at[-1])) && !is_in_name(at[length]))
			return true;
	return false;
}

bool project_parse(struct project *project, struct project_file *file,
		   enum source_language language, struct error *err)
{
	static const enum grammar grammars[] = { [LANGUAGE_C] = GRAMMAR_C,
						 [LANGUAGE_CXX] = GRAMMAR_CXX,
						 [LANGUAGE_GO] = GRAMMAR_GO,
						 [LANGUAGE_RUST] = GRAMMAR_RUST };
	bool may_be_either = file->is_header && file->language == LANGUAGE_C;

	if (file->text.size > MAX_PARSED_BYTES)
		return error_set(err, "%s is larger than %d MiB", file->text.path,
				 MAX_PARSED_BYTES >> 20);
	return file->text.root ||
	       syntax_parse(&file->text, grammars[may_be_either ? language : file->language],
			    &project->arena, err);
}

bool project_parse_with(struct project *project, enum source_language language, const char *word,
			size_t length, struct error *err)
{
	if (!project_read(project, language, err))
		return false;
	ARRAY_FOR_EACH(file, &project->files)
		if (project_file_is_in(*file, language) &&
		    project_file_has_word(*file, word, length) &&
		    !project_parse(project, *file, language, err))
			return false;
	return true;
}

bool project_check_age(const struct source_text *file, const struct declaration_site *site,
		       struct error *err)
{
	return !site->built_ns || file->modified_ns <= site->built_ns ||
	       error_set(err, "%s has changed since the program was built; build and record again",
			 file->path);
}

/* Lists the folder only if @path lies in it: a report may be made anywhere. */
static struct project_file *find_file(struct project *project, const char *path, const char *what,
				      struct error *err)
{
	SCOPED_FREE char *real = realpath(path, NULL);
	SCOPED_FREE char *folder = realpath(".", NULL);

	if (!real) {
		error_set(err, "%s is in %s, which is not on this machine", what, path);
		return NULL;
	}
	if (!folder || !path_lies_in(real, folder)) {
		error_set(err, "%s is in %s, which is %s", what, real,
			  path_lies_in(real, "/usr/include") ? "a system header" :
							       "outside the current folder");
		return NULL;
	}
	const char *inner = real + strlen(folder);

	if (!project_read(project, LANGUAGE_C, err))
		return NULL;
	ARRAY_FOR_EACH(file, &project->files)
		if ((*file)->text.bytes && !strcmp((*file)->text.path, inner + (*inner == '/')))
			return *file;
	error_set(err, "%s is in %s, which is hidden, or not named as a source file", what, real);
	return NULL;
}

struct project_file *project_locate(struct project *project, const struct declaration_site *site,
				    const char *what, enum source_language language,
				    struct error *err)
{
	if (!site->path) {
		error_set(err, "the debug information does not say where %s is", what);
		return NULL;
	}
	struct project_file *file = find_file(project, site->path, what, err);

	return file && project_check_age(&file->text, site, err) &&
			       project_parse(project, file, language, err) ?
		       file :
		       NULL;
}

void project_fini(struct project *project)
{
	ARRAY_FREE(&project->files);
	arena_fini(&project->arena);
}
