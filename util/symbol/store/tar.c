// SPDX-License-Identifier: GPL-2.0-only
#include "util/symbol/store/tar.h"

#include <archive.h>
#include <archive_entry.h>

#include "util/base/alloc.h"
#include "util/symbol/store/loaded_library.h"

/* The library's version is in its name, so it has every function that its header declares. */
#define CALL(tar, name, ...) LIBRARY_FUNCTION((tar)->library, name)(__VA_ARGS__)

static bool fail(struct tar *tar, struct error *err)
{
	int errnum = CALL(tar, archive_errno, tar->archive);
	const char *text = CALL(tar, archive_error_string, tar->archive);

	return errnum > 0 ? error_system(err, errnum, "cannot write") :
			    error_set(err, "cannot write: %s", text ? text : "libarchive failed");
}

bool tar_open(struct tar *tar, int fd, struct error *err)
{
	tar->library = dlopen("libarchive.so.13", RTLD_LAZY);
	if (!tar->library) {
		error_set(err, "%s", dlerror());
		return error_remedy(err, "install libarchive");
	}
	tar->archive = alloc_checked(LIBRARY_FUNCTION(tar->library, archive_write_new)());
	if (CALL(tar, archive_write_set_format_pax_restricted, tar->archive) ||
	    CALL(tar, archive_write_add_filter_gzip, tar->archive) ||
	    CALL(tar, archive_write_set_bytes_in_last_block, tar->archive, 1) ||
	    CALL(tar, archive_write_open_fd, tar->archive, fd))
		return fail(tar, err);
	return true;
}

static bool add_header(struct tar *tar, const char *name, size_t size, int64_t modified)
{
	struct archive_entry *entry = alloc_checked(CALL(tar, archive_entry_new2, tar->archive));

	CALL(tar, archive_entry_set_pathname, entry, name);
	CALL(tar, archive_entry_set_mode, entry, AE_IFREG | 0644);
	CALL(tar, archive_entry_set_size, entry, (la_int64_t)size);
	CALL(tar, archive_entry_set_mtime, entry, modified, 0);
	int status = CALL(tar, archive_write_header, tar->archive, entry);

	CALL(tar, archive_entry_free, entry);
	return !status;
}

bool tar_add(struct tar *tar, const char *name, const void *bytes, size_t size, int64_t modified,
	     struct error *err)
{
	if (!add_header(tar, name, size, modified))
		return fail(tar, err);
	for (size_t done = 0; done < size;) {
		la_ssize_t put = CALL(tar, archive_write_data, tar->archive,
				      (const char *)bytes + done, size - done);

		if (put <= 0)
			return fail(tar, err);
		done += put;
	}
	return true;
}

bool tar_finish(struct tar *tar, struct error *err)
{
	return !CALL(tar, archive_write_close, tar->archive) || fail(tar, err);
}

void tar_fini(struct tar *tar)
{
	if (tar->archive)
		CALL(tar, archive_write_free, tar->archive);
}
