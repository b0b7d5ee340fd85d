// SPDX-License-Identifier: GPL-2.0-only
#include "util/record/run/parts.h"

#include <errno.h>
#include <stdio.h>
#include <sys/stat.h>

#include "util/base/clock.h"
#include "util/base/file.h"
#include "util/base/scoped.h"

enum {
	NS_PER_STAMP = 10000000, /* names end in hundredths of a second */
};

bool parts_begin(struct parts *parts, struct error *err)
{
	const struct record_request *request = parts->request;
	const char *output = request_output(request);
	struct stat status;

	free(parts->path);
	parts->path = NULL;
	if (request->parts.take) {
		parts->unlinked_fd = file_open_temporary(err);
		parts->path = xasprintf("/proc/self/fd/%d", parts->unlinked_fd);
		return parts->unlinked_fd >= 0;
	}
	if (request_has_parts(request) &&
	    (!strcmp(output, "-") || (!lstat(output, &status) && !S_ISREG(status.st_mode))))
		return error_usage(
			err, "--switch-output renames its files, so -o must name a plain file");
	parts->path = xstrdup(output);
	return true;
}

/* As perf spells it: perf.data.2026013115450912. A name that is taken gives way to a later one. */
static char *stamped_path(const char *path)
{
	for (uint64_t now_ns = clock_ns(CLOCK_REALTIME);; now_ns += NS_PER_STAMP) {
		time_t seconds = now_ns / NS_PER_SECOND;
		char date[32] = "";
		struct tm local;

		if (localtime_r(&seconds, &local))
			strftime(date, sizeof(date), "%Y%m%d%H%M%S", &local);
		char *stamped = xasprintf("%s.%s%02u", path, date,
					  (unsigned)(now_ns % NS_PER_SECOND / NS_PER_STAMP));

		if (access(stamped, F_OK))
			return stamped;
		free(stamped);
	}
}

static bool keep(struct parts *parts, struct error *err)
{
	unsigned most = parts->request->parts.max_files;

	ARRAY_PUSH(&parts->kept, stamped_path(parts->path));
	if (rename(parts->path, *ARRAY_LAST(&parts->kept)))
		return error_system(err, errno, "cannot rename %s", parts->path);
	if (!most || parts->kept.count <= most)
		return true;
	unlink(parts->kept.items[0]);
	free(parts->kept.items[0]);
	memmove(parts->kept.items, parts->kept.items + 1, --parts->kept.count * sizeof(char *));
	return true;
}

bool parts_end(struct parts *parts, uint64_t bytes, struct error *err)
{
	const struct part_rules *rules = &parts->request->parts;
	int fd = parts->unlinked_fd;

	parts->bytes += bytes;
	parts->unlinked_fd = 0;
	if (rules->take)
		return rules->take(rules->context, fd, err);
	return !request_has_parts(parts->request) || keep(parts, err);
}

void parts_fini(struct parts *parts)
{
	if (parts->unlinked_fd > 0)
		close(parts->unlinked_fd);
	ARRAY_FOR_EACH(path, &parts->kept)
		free(*path);
	ARRAY_FREE(&parts->kept);
	free(parts->path);
}
