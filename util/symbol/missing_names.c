// SPDX-License-Identifier: GPL-2.0-only
#include "util/symbol/missing_names.h"

#include "util/symbol/runtime_code.h"

/* The standard library's panic messages name its sources, and stripping leaves them. */
static bool has_rust_code(const struct elf_file *image)
{
	static const char marker[] = "library/core/src/";
	struct cursor constants = elf_file_section_bytes(image, ".rodata");

	return constants.left && memmem(constants.next, constants.left, marker, strlen(marker));
}

const char *missing_names_setting(const struct elf_file *image)
{
	if (elf_file_is_go(image))
		return " With Go, leave -s and -w out of -ldflags, and use 'go build' or 'go test -c', since 'go run' and 'go test' drop the names.";
	if (has_rust_code(image))
		return " With Cargo, set debug = 2 and strip = false in the profile.";
	return "";
}

void missing_names_explain(struct notes *notes, const struct elf_file *image, const char *path,
			   enum missing_names what)
{
	static const struct {
		const char *lack, *remedy;
	} words[] = {
		[MISSING_DEBUG_INFO] = { "has no debug information.",
					 "Build it with -g for source lines and member names." },
		[MISSING_UNIT] = { "has no debug information for some of the sampled code.",
				   "Build all of it with -g for source lines and member names." },
		[MISSING_TYPES] = { "has source lines but no types for some of the sampled code.",
				    "For member names, build it with -g in place of -g1, -gline-tables-only or -C debuginfo=1." },
	};

	if (runtime_has_binary(path) || !strncmp(path, "/usr/lib", strlen("/usr/lib"))) {
		notes_remark(notes, "%s %s Install its debug package, or set DEBUGINFOD_URLS.",
			     path, words[what].lack);
		return;
	}
	notes_remark(notes, "%s %s %s%s", path, words[what].lack,
		     elf_file_is_go(image) ? "It is needed for source lines and field names." :
					     words[what].remedy,
		     missing_names_setting(image));
}
