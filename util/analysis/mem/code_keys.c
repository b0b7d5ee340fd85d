// SPDX-License-Identifier: GPL-2.0-only
#include "util/analysis/mem/code_keys.h"

#include <inttypes.h>

static const char *mode_tag(const struct mem_names *names, const struct mem_sample *sample)
{
	static const char *const tags[PERF_RECORD_MISC_CPUMODE_MASK + 1] = {
		[PERF_RECORD_MISC_KERNEL] = "[k] ",
		[PERF_RECORD_MISC_USER] = "[.] ",
		[PERF_RECORD_MISC_GUEST_KERNEL] = "[g] ",
		[PERF_RECORD_MISC_GUEST_USER] = "[u] ",
	};
	const char *tag = tags[sample->misc & PERF_RECORD_MISC_CPUMODE_MASK];

	if (!names->perf_style)
		return "";
	return tag ? tag : "[H] ";
}

/* In a file, the offset: it is the same in every process, and addr2line takes it. */
static uint64_t place_of(const struct mem_sample *sample)
{
	if (sample->code && sample->code->backing->kind == BACKING_FILE)
		return mapping_file_offset(sample->code, sample->ip);
	return sample->ip;
}

static struct mem_label label_place(struct mem_names *names, const struct mem_sample *sample,
				    const char *text, uint64_t place)
{
	struct mem_label label = mem_label_text(names, text);

	/* By path, so that the order of equal rows does not depend on the order of the mappings. */
	const char *path = sample->code ? sample->code->backing->path : "";

	label.identity = hash_mix(hash_bytes(path, strlen(path)), place);
	return label;
}

static struct mem_label label_bare_address(struct mem_names *names, const struct mem_sample *sample)
{
	const char *text = mem_names_printf(names, "%s0x%0*" PRIx64, mode_tag(names, sample),
					    names->perf_style ? 16 : 1, place_of(sample));

	return label_place(names, sample, text, place_of(sample));
}

struct mem_label label_symbol(struct mem_names *names, const struct mem_sample *sample)
{
	struct symbol symbol;

	if (!symbols_find(names->symbols, sample->code, sample->ip, &symbol))
		return label_bare_address(names, sample);
	return label_place(names, sample,
			   mem_names_printf(names, "%s%s", mode_tag(names, sample), symbol.name),
			   place_of(sample) - symbol.offset);
}

struct mem_label label_symbol_offset(struct mem_names *names, const struct mem_sample *sample)
{
	struct symbol symbol;

	if (!symbols_find(names->symbols, sample->code, sample->ip, &symbol))
		return label_bare_address(names, sample);
	return label_place(names, sample,
			   mem_names_printf(names, "%s%s+0x%" PRIx64, mode_tag(names, sample),
					    symbol.name, symbol.offset),
			   place_of(sample));
}

/* perf has a row for each instruction, but shows only its function. */
struct mem_label label_instruction(struct mem_names *names, const struct mem_sample *sample)
{
	if (!names->perf_style)
		return label_symbol_offset(names, sample);
	return label_place(names, sample, label_symbol(names, sample).cell.text, place_of(sample));
}

struct mem_label label_symbol_size(struct mem_names *names, const struct mem_sample *sample)
{
	struct symbol symbol;

	if (!symbols_find(names->symbols, sample->code, sample->ip, &symbol))
		return mem_label_unknown(names, "unknown");
	return (struct mem_label){ cell_count(symbol.size) };
}

struct mem_label label_ip(struct mem_names *names UNUSED, const struct mem_sample *sample)
{
	return (struct mem_label){ cell_hex(sample->ip) };
}

struct mem_label label_code_module(struct mem_names *names, const struct mem_sample *sample)
{
	return label_place(names, sample, symbols_module(names->symbols, sample->code), 0);
}

struct mem_label label_module_size(struct mem_names *names, const struct mem_sample *sample)
{
	if (!sample->code)
		return mem_label_unknown(names, "unknown");
	return (struct mem_label){ cell_count(sample->code->end - sample->code->start) };
}

static const char *source_path(struct mem_names *names, const struct mem_sample *sample,
			       unsigned *line)
{
	struct source_frame frame;

	if (!symbols_frames(names->symbols, sample->code, sample->ip, &frame, 1) || !frame.path)
		return NULL;
	*line = frame.line;
	return frame.path;
}

/* Files of one name in different folders stay apart. */
static struct mem_label label_source(struct mem_names *names, const char *path, const char *ending)
{
	const char *shown = names->full_paths ? path : basename(path);
	struct mem_label label =
		mem_label_text(names, mem_names_printf(names, "%s%s", shown, ending));

	label.identity = hash_bytes(path, strlen(path));
	return label;
}

struct mem_label label_srcline(struct mem_names *names, const struct mem_sample *sample)
{
	unsigned line;
	const char *path = source_path(names, sample, &line);

	if (path)
		return label_source(names, path, mem_names_printf(names, ":%u", line));
	return mem_label_text(names, mem_names_printf(names, "%s[%" PRIx64 "]",
						      symbols_module(names->symbols, sample->code),
						      place_of(sample)));
}

struct mem_label label_srcfile(struct mem_names *names, const struct mem_sample *sample)
{
	unsigned line;
	const char *path = source_path(names, sample, &line);

	return path ? label_source(names, path, "") : mem_label_unknown(names, "??");
}
