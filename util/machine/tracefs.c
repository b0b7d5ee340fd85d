// SPDX-License-Identifier: GPL-2.0-only
#include "util/machine/tracefs.h"

#include <errno.h>
#include <fcntl.h>
#include <linux/mount.h>
#include <sys/syscall.h>

#include "util/base/arena.h"
#include "util/base/scoped.h"
#include "util/machine/tracing_data.h"

#define NAME_LETTERS "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-"

struct tracefs {
	int root;
	struct arena texts;
};

static void tracefs_fini(struct tracefs *fs)
{
	scoped_close(&fs->root);
	arena_fini(&fs->texts);
}

static int open_mounted(const char *sysfs, const char *place)
{
	SCOPED_FREE char *path = xasprintf("%s/%s", sysfs, place);
	SCOPED_CLOSE int root = open(path, O_PATH | O_DIRECTORY | O_CLOEXEC);

	if (root < 0 || faccessat(root, "events", X_OK, AT_EACCESS))
		return -1;
	return fcntl(root, F_DUPFD_CLOEXEC, 0);
}

/* The mount is attached nowhere and ends with its descriptor, so the machine stays as it was. */
static int open_private_mount(void)
{
	SCOPED_CLOSE int context = syscall(SYS_fsopen, "tracefs", FSOPEN_CLOEXEC);

	if (context < 0 || syscall(SYS_fsconfig, context, FSCONFIG_CMD_CREATE, NULL, NULL, 0))
		return -1;
	return syscall(SYS_fsmount, context, FSMOUNT_CLOEXEC, MOUNT_ATTR_RDONLY);
}

static bool tracefs_open(struct tracefs *fs, struct error *err)
{
	const char *relocated = getenv("SYSFS_PATH");
	const char *sysfs = relocated ? relocated : "/sys";

	fs->root = open_mounted(sysfs, "kernel/tracing");
	if (fs->root < 0)
		fs->root = open_mounted(sysfs, "kernel/debug/tracing");
	if (fs->root < 0 && !relocated)
		fs->root = open_private_mount();
	if (fs->root >= 0)
		return true;
	error_set(err, "%s/kernel/tracing is not mounted, or you may not read it", sysfs);
	return error_remedy(err, "run as root, or mount tracefs there with access for your group");
}

/* False with errno set. These files do not know their size, so they are read to their end. */
static bool read_text(struct tracefs *fs, const char *path, struct cursor *text)
{
	SCOPED_CLOSE int fd = openat(fs->root, path, O_RDONLY | O_CLOEXEC);
	SCOPED(buffer) bytes = { 0 };
	char piece[4096];
	ssize_t size = -1;

	while (fd >= 0 && (size = read(fd, piece, sizeof(piece))) > 0)
		buffer_add(&bytes, piece, size);
	if (size < 0)
		return false;
	*text = cursor_of(arena_strdup(&fs->texts, buffer_text(&bytes)),
			  strlen(buffer_text(&bytes)), false);
	return true;
}

static bool read_event_file(struct tracefs *fs, const char *name, const char *file,
			    struct tracing_format *found, struct error *err)
{
	size_t system_length = strspn(name, NAME_LETTERS);

	if (!system_length || name[system_length] != ':')
		return error_set(err, "'%s' is no tracepoint: write system:event", name);
	const char *event = name + system_length + 1;

	found->system = arena_strndup(&fs->texts, name, system_length);
	const char *path = arena_printf(&fs->texts, "events/%s/%.*s/%s", found->system,
					(int)strspn(event, NAME_LETTERS), event, file);

	if (read_text(fs, path, &found->text))
		return true;
	if (errno == ENOENT)
		return error_set(err, "this kernel has no tracepoint %s", name);
	return error_system(err, errno, "cannot read the tracepoint %s", name);
}

bool tracefs_event_id(const char *name, uint64_t *id, struct error *err)
{
	SCOPED(tracefs) fs = { .root = -1 };
	struct tracing_format file;

	if (!tracefs_open(&fs, err) || !read_event_file(&fs, name, "id", &file, err))
		return false;
	*id = strtoull((const char *)file.text.next, NULL, 10);
	return *id || error_set(err, "the tracepoint %s has no id", name);
}

bool tracefs_describe(const struct events *events, struct buffer *body, struct error *err)
{
	SCOPED(tracefs) fs = { .root = -1 };
	SCOPED(tracing_data) data = { 0 };
	struct tracing_format format;

	ARRAY_FOR_EACH(event, &events->list) {
		if (event->attr.type != PERF_TYPE_TRACEPOINT)
			continue;
		if ((fs.root < 0 && !tracefs_open(&fs, err)) ||
		    !read_event_file(&fs, event->name, "format", &format, err))
			return false;
		ARRAY_PUSH(&data.formats, format);
	}
	if (!data.formats.count)
		return true;
	if (!read_text(&fs, "events/header_page", &data.header_page) ||
	    !read_text(&fs, "events/header_event", &data.header_event))
		return error_system(err, errno, "cannot read the header files of tracefs");
	/* Without these, a constant string is shown as its address. */
	read_text(&fs, "printk_formats", &data.strings);
	tracing_data_encode(body, &data);
	return true;
}
