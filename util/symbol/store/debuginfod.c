// SPDX-License-Identifier: GPL-2.0-only
#include "util/symbol/store/debuginfod.h"

#include <elfutils/debuginfod.h>

#include "util/base/scoped.h"
#include "util/symbol/store/loaded_library.h"

static char *fetch_with(void *library, enum debuginfod_kind kind, const struct build_id *id)
{
	__auto_type begin = LIBRARY_FUNCTION(library, debuginfod_begin);
	__auto_type end = LIBRARY_FUNCTION(library, debuginfod_end);
	__auto_type find = kind == DEBUGINFOD_EXECUTABLE ?
				   LIBRARY_FUNCTION(library, debuginfod_find_executable) :
				   LIBRARY_FUNCTION(library, debuginfod_find_debuginfo);
	debuginfod_client *client = begin && end && find ? begin() : NULL;
	char *path = NULL;

	if (!client)
		return NULL;
	SCOPED_CLOSE int fd = find(client, id->bytes, id->size, &path);

	end(client);
	return fd < 0 ? NULL : path;
}

char *debuginfod_fetch(enum debuginfod_kind kind, const struct build_id *id)
{
	const char *servers = getenv("DEBUGINFOD_URLS");

	if (!servers || !*servers || !id->size)
		return NULL;
	/* Never closed: curl and the TLS library do not survive being unloaded. */
	void *library = dlopen("libdebuginfod.so.1", RTLD_LAZY);

	return library ? fetch_with(library, kind, id) : NULL;
}
