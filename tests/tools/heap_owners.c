// SPDX-License-Identifier: GPL-2.0-only
/*
 * heap_owners FILE: reads lines of "PID ADDRESS TIME_NS" and prints for each who owned the address:
 * "KIND START SIZE DEPTH SRCLINE | CALLER | ...", or "none". A PID of 0 is the kernel.
 */
#include <inttypes.h>
#include <stdio.h>

#include "arch/arch.h"
#include "util/base/scoped.h"
#include "util/heap/allocation_site.h"

static void print_allocation(const struct allocation *found, const struct timeline *timeline,
			     struct symbols *symbols)
{
	static const char *const kinds[] = { "malloc", "new", "new[]", "mmap", "slab" };
	SCOPED(arena) arena = { 0 };
	struct allocation_site site = allocation_site_find(found, timeline, symbols, &arena);

	printf("%s %" PRIx64 " %" PRIu64 " %zu %s", kinds[found->kind], found->start, found->size,
	       found->depth, site.srcline);
	for (size_t i = 0; i < site.caller_count; i++)
		printf(" | %s", site.callers[i]);
	putchar('\n');
}

static void answer_questions(struct recording *recording, struct symbols *symbols)
{
	const struct timeline *timeline = recording->machine.timeline;
	struct ownership *ownership = ownership_new(recording);
	uint64_t addr, time_ns;
	int32_t pid;

	while (scanf("%" SCNd32 " %" SCNx64 " %" SCNu64, &pid, &addr, &time_ns) == 3) {
		const struct task *task = timeline_task(timeline, pid, time_ns);
		uint32_t owner = !pid ? OWNER_KERNEL : task ? task->owner : OWNER_UNKNOWN;
		struct allocation found;

		if (ownership_find(ownership, owner, addr, time_ns, time_ns, &found))
			print_allocation(&found, timeline, symbols);
		else
			puts("none");
	}
	ownership_free(ownership);
}

int main(int argc, char **argv)
{
	struct recording_options options = { .file.path = argv[argc - 1],
					     .decoders = arch_aux_decoders };
	struct symbol_options symbol_options = { .instruction_sets = arch_instruction_sets };
	SCOPED(notes) notes = { 0 };
	SCOPED(recording) recording = { 0 };
	struct error err;

	if (!recording_open(&recording, &options, &notes, &err)) {
		fprintf(stderr, "%s\n", err.text);
		return 1;
	}
	struct symbols *symbols = symbols_new(&recording.machine, &symbol_options, &notes);

	answer_questions(&recording, symbols);
	symbols_free(symbols);
	ARRAY_FOR_EACH(note, &notes.list)
		fprintf(stderr, "%s\n", note->text);
	return 0;
}
