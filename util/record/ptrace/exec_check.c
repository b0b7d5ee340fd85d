// SPDX-License-Identifier: GPL-2.0-only
#include "util/record/ptrace/exec_check.h"

#include <fcntl.h>
#include <sys/stat.h>

#include "util/base/scoped.h"
#include "util/symbol/elf_file.h"

static bool mentions(struct cursor bytes, const char *word)
{
	return bytes.left && memmem(bytes.next, bytes.left, word, strlen(word));
}

static bool has_leak_checker(const char *path)
{
	SCOPED(elf_file) file = { 0 };

	if (!elf_file_open(&file, path))
		return false;
	struct cursor names = elf_file_section_bytes(&file, ".dynstr");

	return mentions(names, "__asan_init") || mentions(names, "__lsan_") ||
	       mentions(names, "liblsan.so");
}

static bool leak_check_is_off(int32_t pid)
{
	SCOPED_FREE char *path = xasprintf("/proc/%d/environ", pid);
	SCOPED_CLOSE int fd = open(path, O_RDONLY | O_CLOEXEC);
	char variables[1 << 16];
	ssize_t size = fd < 0 ? -1 : read(fd, variables, sizeof(variables));

	return mentions(cursor_of(variables, MAX(size, 0), false), "detect_leaks=0");
}

enum exec_conflict exec_check(int32_t pid)
{
	SCOPED_FREE char *path = xasprintf("/proc/%d/exe", pid);
	struct stat file;

	if (geteuid() && !stat(path, &file) &&
	    ((file.st_mode & S_ISUID && file.st_uid != geteuid()) ||
	     (file.st_mode & S_ISGID && file.st_gid != getegid())))
		return EXEC_CONFLICT_PRIVILEGES;
	return has_leak_checker(path) && !leak_check_is_off(pid) ? EXEC_CONFLICT_LEAK_CHECK :
								   EXEC_CONFLICT_NONE;
}
