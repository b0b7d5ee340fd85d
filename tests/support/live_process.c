// SPDX-License-Identifier: GPL-2.0-only
#include "tests/support/live_process.h"

#include <inttypes.h>
#include <stdio.h>
#include <sys/mman.h>

#include "util/base/scoped.h"

static void add_line(struct resolver *resolver, int32_t pid, char *line)
{
	struct mapped_range range = { 0 };
	char access[5];
	uint64_t end;
	int path_at;

	line[strcspn(line, "\n")] = 0;
	if (sscanf(line, "%" SCNx64 "-%" SCNx64 " %4s %" SCNx64 " %*s %" SCNu64 " %n", &range.start,
		   &end, access, &range.file_offset, &range.inode, &path_at) != 5 ||
	    access[2] != 'x')
		return;
	const struct region *known =
		process_find(processes_get(&resolver->processes, pid), range.start);

	range.size = end - range.start;
	range.prot = PROT_EXEC | (access[1] == 'w' ? PROT_WRITE : 0);
	range.path = line + path_at;
	if (!known || known->range.end != end || known->inode != range.inode)
		processes_map(&resolver->processes, pid, &range);
}

void live_process_map(struct resolver *resolver, int32_t pid)
{
	SCOPED_FREE char *path = xasprintf("/proc/%d/maps", pid);
	SCOPED_FREE char *line = NULL;
	FILE *maps = fopen(path, "re");
	size_t room = 0;

	if (!maps)
		return;
	while (getline(&line, &room, maps) > 0)
		add_line(resolver, pid, line);
	fclose(maps);
}
