// SPDX-License-Identifier: GPL-2.0-only
#include "util/record/describe/kernel_image.h"

#include <sys/mman.h>

#include "util/base/scoped.h"
#include "util/perfdata/write/encode_side_band.h"
#include "util/record/sysfs.h"

static void add_mapping(struct buffer *out, const struct event *tracking, struct mapped_range range)
{
	struct record_trailer kernel = { .id = tracking->ids.items[0], .pid = -1 };

	range.cpu_mode = PERF_RECORD_MISC_KERNEL;
	range.prot = PROT_READ | PROT_EXEC;
	encode_mmap2(out, &tracking->attr, &kernel, &range);
}

/* 0 if it is missing or hidden. A line reads "ADDRESS T NAME". */
static uint64_t symbol_address(const char *kallsyms, const char *name)
{
	SCOPED_FREE char *ending = xasprintf(" %s\n", name);
	const char *line = kallsyms ? strstr(kallsyms, ending) : NULL;

	while (line && line > kallsyms && line[-1] != '\n')
		line--;
	return line ? strtoull(line, NULL, 16) : 0;
}

/* The mapping's name ends in a symbol, whose address at run time is its file offset. */
static bool describe_core(struct buffer *out, const struct event *tracking)
{
	SCOPED_FREE char *listed = procfs_text("kallsyms");
	SCOPED_FREE char *kallsyms = listed ? xasprintf("%s\n", listed) : NULL;
	const char *anchor = symbol_address(kallsyms, "_text") ? "_text" : "_stext";
	SCOPED_FREE char *path = xasprintf("[kernel.kallsyms]%s", anchor);
	uint64_t start = symbol_address(kallsyms, anchor), end = symbol_address(kallsyms, "_end");

	if (!end)
		end = symbol_address(kallsyms, "_etext");
	if (!start || end <= start)
		return false;
	add_mapping(
		out, tracking,
		(struct mapped_range){
			.start = start, .size = end - start, .file_offset = start, .path = path });
	return true;
}

/* A line reads "NAME SIZE USERS DEPENDENTS STATE ADDRESS". */
static void describe_module(struct buffer *out, const struct event *tracking, char *line)
{
	SCOPED_FREE char *path = xasprintf("[%s]", strsep(&line, " "));
	const char *address = line ? strstr(line, " 0x") : NULL;
	uint64_t start = address ? strtoull(address, NULL, 16) : 0;

	if (start)
		add_mapping(out, tracking,
			    (struct mapped_range){ .start = start,
						   .size = strtoull(line, NULL, 10),
						   .path = path });
}

void kernel_image_describe(struct buffer *out, const struct event *tracking,
			   struct binaries *binaries, struct notes *notes)
{
	SCOPED_FREE char *modules = procfs_text("modules");

	binaries_note_kernel(binaries);
	if (!describe_core(out, tracking))
		notes_warn(notes, "Kernel samples will have no names: /proc/kallsyms hides its "
				  "addresses. Run as root, with kernel.kptr_restrict below 2.");
	for (char *rest = modules, *line; (line = strsep(&rest, "\n"));)
		describe_module(out, tracking, line);
}
