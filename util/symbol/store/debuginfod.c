// SPDX-License-Identifier: GPL-2.0-only
#include "util/symbol/store/debuginfod.h"

#include <elfutils/debuginfod.h>
#include <errno.h>
#include <time.h>

#include "util/base/scoped.h"
#include "util/symbol/store/loaded_library.h"

enum {
	DEFAULT_TIMEOUT_SECONDS = 90 /* the library's */
};

void debuginfod_init(struct debuginfod *servers, struct notes *notes)
{
	const char *urls = getenv("DEBUGINFOD_URLS");

	*servers = (struct debuginfod){ urls && *urls ? urls : NULL, notes };
	/* The library would otherwise wait out the timeout three times, and has no call to say so.
	 */
	if (servers->urls)
		setenv("DEBUGINFOD_RETRY_LIMIT", "0", false);
}

/* Returns 0 or an error number. */
static int fetch_with(void *library, enum debuginfod_kind kind, const struct build_id *id,
		      char **path)
{
	__auto_type begin = LIBRARY_FUNCTION(library, debuginfod_begin);
	__auto_type end = LIBRARY_FUNCTION(library, debuginfod_end);
	__auto_type find = kind == DEBUGINFOD_EXECUTABLE ?
				   LIBRARY_FUNCTION(library, debuginfod_find_executable) :
				   LIBRARY_FUNCTION(library, debuginfod_find_debuginfo);
	debuginfod_client *client = begin && end && find ? begin() : NULL;

	if (!client)
		return ENOSYS;
	SCOPED_CLOSE int fd = find(client, id->bytes, id->size, path);

	end(client);
	return fd < 0 ? -fd : 0;
}

/* If one of several servers says "not found" and another is silent, only the time shows it. */
static bool has_timed_out(const struct timespec *start)
{
	const char *setting = getenv("DEBUGINFOD_TIMEOUT");
	long timeout = setting ? strtol(setting, NULL, 10) : DEFAULT_TIMEOUT_SECONDS;
	struct timespec now;

	clock_gettime(CLOCK_MONOTONIC, &now);
	return timeout > 0 &&
	       now.tv_sec - start->tv_sec - (now.tv_nsec < start->tv_nsec) >= timeout;
}

char *debuginfod_fetch(struct debuginfod *servers, enum debuginfod_kind kind,
		       const struct build_id *id)
{
	struct timespec start;
	char *path = NULL;

	if (!servers || !servers->urls || !id->size)
		return NULL;
	/* Never closed: curl and the TLS library do not survive being unloaded. */
	void *library = dlopen("libdebuginfod.so.1", RTLD_LAZY);

	if (!library) {
		notes_remark(servers->notes,
			     "DEBUGINFOD_URLS is set, but libdebuginfod is not installed.");
		servers->urls = NULL;
		return NULL;
	}
	clock_gettime(CLOCK_MONOTONIC, &start);
	int errnum = fetch_with(library, kind, id, &path);

	if (!errnum)
		return path;
	if (has_timed_out(&start))
		errnum = ETIME;
	/* These are about one file: it is not there, or is over DEBUGINFOD_MAXSIZE. */
	if (errnum != ENOENT && errnum != EFBIG) {
		notes_warn(
			servers->notes,
			"debuginfod at %s failed (%s) and was not asked again, so names may be missing. Correct or unset DEBUGINFOD_URLS.",
			servers->urls,
			errnum == ETIME ? "no answer within DEBUGINFOD_TIMEOUT" : strerror(errnum));
		servers->urls = NULL;
	}
	return NULL;
}
