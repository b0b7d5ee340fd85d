// SPDX-License-Identifier: GPL-2.0-only
/*
 * Prints the patch for a change that is given, not recorded, to the sources in the current folder:
 *
 *	patch_sources c|c++|go|rust members|type|elements|variable|block FILE LINE NAME [MEMBER...]
 *
 * A member that is to move starts with "+". PRODUCER and BUILT_NS stand for the debug
 *information's. Exits with 3, and says why, if there is no safe patch.
 */
#include <stdio.h>

#include "util/base/scoped.h"
#include "util/fix/patcher.h"

static size_t position_among(const char *word, const char *const *words, size_t count)
{
	for (size_t i = 0; i < count; i++)
		if (words[i] && !strcmp(word, words[i]))
			return i;
	abort();
}

int main(int argc, char **argv)
{
	static const char *const languages[] = { [LANGUAGE_C] = "c",
						 [LANGUAGE_CXX] = "c++",
						 [LANGUAGE_GO] = "go",
						 [LANGUAGE_RUST] = "rust" };
	static const char *const kinds[] = { [CHANGE_MEMBERS] = "members",
					     [CHANGE_TYPE] = "type",
					     [CHANGE_ELEMENTS] = "elements",
					     [CHANGE_BLOCK] = "block",
					     [CHANGE_VARIABLE] = "variable" };
	static const struct data_type number = { TYPE_SCALAR, "long", .size = 8 };
	SCOPED(project) project = { 0 };
	SCOPED(patch) patch = { 0 };
	SCOPED(buffer) diff = { 0 };
	struct error err;

	if (argc < 6)
		return 2;
	const char *built = getenv("BUILT_NS");
	struct declaration_site site = { argv[3], strtoul(argv[4], NULL, 10), 0, getenv("PRODUCER"),
					 built ? strtoll(built, NULL, 10) : 0 };
	struct data_member *members = ARENA_NEW(&project.arena, struct data_member, argc);
	bool *moved = ARENA_NEW(&project.arena, bool, argc);
	struct data_type type = { TYPE_STRUCT,
				  argv[5],
				  .alignment = 8,
				  .members = members,
				  .member_count = argc - 6,
				  .declared = site };
	struct line_object object = { .name = argv[5], .declared = site };
	struct layout_plan plan = { 64, .count = 1 };
	struct layout_change *change = plan.changes;

	for (size_t i = 0; i < type.member_count; i++) {
		moved[i] = *argv[6 + i] == '+';
		members[i] = (struct data_member){ argv[6 + i] + moved[i], &number };
	}
	*change = (struct layout_change){
		position_among(argv[2], kinds, COUNT_OF(kinds)),
		.language = position_among(argv[1], languages, COUNT_OF(languages)), &object
	};
	change->moved = change->kind == CHANGE_MEMBERS ? moved : NULL;
	change->type = change->kind == CHANGE_ELEMENTS ? type_array(&number, 4, &project.arena) :
		       type.member_count	       ? &type :
							 NULL;
	if (!patch_plan(&patch, &project, &plan, &err)) {
		fprintf(stderr, "%s\n", err.text);
		return 3;
	}
	patch_write(&patch, &diff);
	fwrite(diff.bytes, 1, diff.size, stdout);
	ARRAY_FOR_EACH(note, &patch.notes.list)
		fprintf(stderr, "%s\n", note->text);
	return 0;
}
