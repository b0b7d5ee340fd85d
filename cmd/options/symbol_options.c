// SPDX-License-Identifier: GPL-2.0-only
#include "cmd/options/symbol_options.h"

#include <errno.h>
#include <sys/stat.h>

static bool set_path(void *field, const char *value, mode_t type, struct error *err)
{
	struct stat status;

	if (stat(value, &status))
		return error_system(err, errno, "cannot open %s", value);
	if ((status.st_mode & S_IFMT) != type)
		return error_set(err, "%s is not a %s", value,
				 type == S_IFDIR ? "folder" : "regular file");
	return option_set_text(field, value, err);
}

static bool set_folder(void *field, const char *value, struct error *err)
{
	return set_path(field, value, S_IFDIR, err);
}

static bool set_file(void *field, const char *value, struct error *err)
{
	return set_path(field, value, S_IFREG, err);
}

static bool clear_flag(void *field, const char *value UNUSED, struct error *err UNUSED)
{
	*(bool *)field = false;
	return true;
}

#define FIELD(name) offsetof(struct symbol_options, name)

const struct option_spec symbol_option_specs[] = {
	{ "symfs", 0, "DIR",
	  "look for binaries under DIR: a copy of the root, or an unpacked archive", set_folder,
	  FIELD(symfs) },
	{ "vmlinux", 'k', "FILE", "take the kernel's symbols and types from FILE", set_file,
	  FIELD(vmlinux) },
	{ "kallsyms", 0, "FILE", "take the kernel's symbols from a copy of /proc/kallsyms",
	  set_file, FIELD(kallsyms) },
	{ "no-demangle", 0, NULL, "show C++ and Rust names as the linker sees them",
	  option_set_flag, FIELD(mangled) },
	{ "demangle", 0, NULL, NULL, clear_flag, FIELD(mangled) },
	{ 0 },
};
