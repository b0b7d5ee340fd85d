// SPDX-License-Identifier: GPL-2.0-only
/* Programs that do not work as usual while they are traced, recognised when they start. */
#pragma once

#include <stdint.h>

enum exec_conflict {
	EXEC_CONFLICT_NONE,
	EXEC_CONFLICT_LEAK_CHECK, /* LeakSanitizer traces its own threads at exit, or fails */
	EXEC_CONFLICT_PRIVILEGES, /* the kernel has withheld its setuid or setgid rights */
};

/* @pid is stopped just after its exec. */
enum exec_conflict exec_check(int32_t pid);
