// SPDX-License-Identifier: GPL-2.0-only
#include "util/record/heap/preload.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <sys/statvfs.h>

#include "util/base/alloc.h"
#include "util/base/file.h"
#include "util/base/scoped.h"
#include "util/machine/mapping.h"

__asm__(".pushsection .rodata\n"
	".globl tracker_file, tracker_file_end\n"
	".hidden tracker_file, tracker_file_end\n"
	"tracker_file: .incbin \"" TRACKER_FILE "\"\n"
	"tracker_file_end:\n"
	".popsection");
extern const char tracker_file[], tracker_file_end[];

/* The loader splits its list at colons and spaces, and expands dollars. */
static bool can_preload_from(const char *place)
{
	struct statvfs mount;

	return place && *place == '/' && !strpbrk(place, ": $") && !statvfs(place, &mount) &&
	       !(mount.f_flag & ST_NOEXEC);
}

/* Anybody may read it, since the program may change its user and then run another. */
static bool write_under(struct preload *preload, const char *place)
{
	SCOPED_FREE char *directory = xasprintf("%s/memprof-XXXXXX", place);

	if (!mkdtemp(directory))
		return false;
	preload->directory = xstrdup(directory);
	preload->path = xasprintf("%s/" HEAP_TRACKER_FILE_NAME, directory);
	SCOPED_CLOSE int fd = open(preload->path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0400);

	return fd >= 0 &&
	       file_write_all(fd, tracker_file,
			      (uintptr_t)tracker_file_end - (uintptr_t)tracker_file) &&
	       !fchmod(fd, 0555) && !chmod(directory, 0755);
}

bool preload_init(struct preload *preload, struct error *err)
{
	const char *places[] = { getenv("TMPDIR"), "/tmp", "/var/tmp", "/dev/shm" };
	int errnum = EACCES;

	for (size_t i = 0; i < COUNT_OF(places); i++) {
		if (!can_preload_from(places[i]))
			continue;
		if (write_under(preload, places[i]))
			return true;
		errnum = errno;
		preload_fini(preload);
	}
	error_system(err, errnum, "cannot write the heap tracker to a temporary directory");
	return error_remedy(err, "set TMPDIR to a writable directory that is not mounted noexec");
}

char *preload_list(const struct preload *preload)
{
	const char *others = getenv("LD_PRELOAD");

	return others && *others ? xasprintf("%s:%s", preload->path, others) :
				   xstrdup(preload->path);
}

void preload_fini(struct preload *preload)
{
	if (preload->directory) {
		unlink(preload->path);
		rmdir(preload->directory);
	}
	free(preload->path);
	free(preload->directory);
	*preload = (struct preload){ 0 };
}
