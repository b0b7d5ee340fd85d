// SPDX-License-Identifier: GPL-2.0-only
#include "util/record/java.h"

#include <stdlib.h>
#include <string.h>

#include "util/base/alloc.h"
#include "util/symbol/missing_names.h"

char *java_setting(char *const *command)
{
	const char *own = getenv("JAVA_TOOL_OPTIONS");

	/* Any word may be the launcher, as in "numactl -N 0 java". Other programs ignore the
	 * setting. */
	while (*command && strcmp(basename(*command), "java") != 0)
		command++;
	if (!*command)
		return NULL;
	/* Before JDK 16 the option is unknown. The user's options come last, and so win. */
	return xasprintf("JAVA_TOOL_OPTIONS=-XX:+IgnoreUnrecognizedVMOptions " JAVA_MAP_OPTIONS
			 "%s%s",
			 own ? " " : "", own ? own : "");
}
