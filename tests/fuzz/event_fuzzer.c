// SPDX-License-Identifier: GPL-2.0-only
/* Any text as -e, up to a whole plan. SYSFS_PATH names a made-up machine; nothing is opened. */
#include "cmd/commands.h"
#include "tests/fuzz/fuzz.h"

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size)
{
	SCOPED_FREE char *text = xstrndup((const char *)bytes, size);
	SCOPED_FREE char *option = xasprintf("--event=%s", text);
	char *argv[] = { "memprof", "record", "--dry-run", option, "--", "true", NULL };

	assert(commands_main(COUNT_OF(argv) - 1, argv) <= STATUS_USAGE);
	return 0;
}
