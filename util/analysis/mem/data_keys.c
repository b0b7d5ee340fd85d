// SPDX-License-Identifier: GPL-2.0-only
#include "util/analysis/mem/data_keys.h"

#include <inttypes.h>

#include "util/base/digits.h"
#include "util/base/scoped.h"
#include "util/heap/allocation_site.h"

enum {
	SMALLEST_PAGE = 4096
};

bool mapping_may_hold_symbols(const struct timeline *timeline, const struct mapping *mapping)
{
	if (!mapping || mapping->backing->kind != BACKING_ANONYMOUS)
		return mapping;
	/* The part of .bss that no file page holds follows its file's mappings. */
	const struct mapping *below =
		timeline_mapping(timeline, mapping->owner, mapping->start - 1, mapping->time_ns);

	return below && below->backing->kind == BACKING_FILE;
}

static bool is_kernel_data(const struct mem_sample *sample)
{
	return sample->data ? sample->data->backing->kind == BACKING_KERNEL :
			      is_kernel_address(sample->addr);
}

struct mem_label label_data_mode(struct mem_names *names, const struct mem_sample *sample)
{
	if (!names->perf_style)
		return mem_label_text(names, "");
	return mem_label_text(names, is_kernel_data(sample) ? "[k] " : "[.] ");
}

/* Equal addresses share a row, unless their mappings could give them different names. */
struct mem_label label_data_place(struct mem_names *names, const struct mem_sample *sample)
{
	const struct timeline *timeline = names->recording->machine.timeline;
	const struct mapping *data = sample->data;
	struct mem_label label = label_data_mode(names, sample);

	if (!mapping_may_hold_symbols(timeline, data))
		return label;
	bool anonymous = data->backing->kind == BACKING_ANONYMOUS;
	uint64_t parts[] = { data->backing->id, data->start, anonymous ? data->owner : data->end,
			     anonymous ? 0 : data->file_offset };

	label.identity = hash_words(parts, sizeof(parts));
	label.mapping = data;
	return label;
}

/* The same address in the private memory of two processes is two lines. */
struct mem_label label_line_place(struct mem_names *names, const struct mem_sample *sample)
{
	struct mem_label label = label_data_place(names, sample);

	if (!is_kernel_data(sample) && !(sample->data && sample->data->shared))
		label.identity = hash_mix(label.identity, sample->owner);
	return label;
}

/* It runs for each of millions of rows, where printf() would take most of the time. */
static const char *tagged_address(const char *tag, uint64_t addr, struct arena *arena)
{
	size_t length = strlen(tag);
	char *text = arena_alloc(arena, length + sizeof("0x") + 16, 1);

	digits_hex(mempcpy(mempcpy(text, tag, length), "0x", 2), addr, 16);
	return text;
}

struct cell present_data_symbol(struct mem_names *names, const struct mem_value *value,
				struct arena *arena)
{
	const struct mem_label *label = value->label;
	struct symbol symbol;

	if (label->mapping && symbols_find(names->symbols, label->mapping, value->number, &symbol))
		return cell_text(arena_printf(arena, "%s%s+0x%" PRIx64, label->cell.text,
					      symbol.name, symbol.offset));
	if (names->perf_style)
		return cell_text(tagged_address(label->cell.text, value->number, arena));
	return value->number ? cell_hex(value->number) : cell_text(NULL);
}

struct mem_label label_data_module(struct mem_names *names, const struct mem_sample *sample)
{
	return mem_label_text(names, symbols_module(names->symbols, sample->data));
}

static const char *allocation_name(struct mem_names *names, const struct mem_sample *sample)
{
	SCOPED(arena) arena = { 0 };
	struct allocation allocation;

	if (!mem_names_find_allocation(names, sample, &allocation))
		return NULL;
	struct allocation_site site = allocation_site_find(
		&allocation, names->recording->machine.timeline, names->symbols, &arena);

	return mem_names_printf(names, "allocated at %s", site.srcline);
}

struct mem_label label_object(struct mem_names *names, const struct mem_sample *sample)
{
	const char *allocated = allocation_name(names, sample);
	struct symbol symbol;

	if (allocated)
		return mem_label_text(names, allocated);
	if (!symbols_find(names->symbols, sample->data, sample->addr, &symbol))
		return label_data_module(names, sample);
	struct mem_label label = mem_label_text(names, symbol.name);

	/* Namesakes stay apart, by what is the same wherever a program is loaded. */
	label.identity = hash_mix(symbol.size, (sample->addr - symbol.offset) % SMALLEST_PAGE);
	return label;
}

static bool find_type(struct mem_names *names, const struct mem_sample *sample,
		      struct typed_offset *found)
{
	struct access_site site = { .code = sample->code,
				    .data = sample->data,
				    .ip = sample->ip,
				    .addr = sample->addr,
				    .owner = sample->owner,
				    .pid = sample->pid,
				    .tid = sample->tid,
				    .first_ns = sample->time_ns,
				    .last_ns = sample->time_ns };

	return naming_type(names->naming, &site, found);
}

struct mem_label label_type(struct mem_names *names, const struct mem_sample *sample)
{
	struct typed_offset found;

	if (!find_type(names, sample, &found))
		return mem_label_unknown(names, "(unknown)");
	return mem_label_text(names, found.type);
}

struct mem_label label_type_offset(struct mem_names *names, const struct mem_sample *sample)
{
	struct typed_offset found;

	if (!find_type(names, sample, &found))
		return mem_label_unknown(names, "(unknown)");
	return mem_label_text(names, mem_names_printf(names, "%s +%#" PRIx64 " (%s)", found.type,
						      found.offset,
						      found.member ? found.member : "no field"));
}

struct mem_label label_type_line(struct mem_names *names, const struct mem_sample *sample)
{
	struct typed_offset found;

	if (!find_type(names, sample, &found))
		return mem_label_unknown(names, "(unknown)");
	return mem_label_text(names,
			      mem_names_printf(names, "%s: cache-line %" PRIu64, found.type,
					       found.offset / names->recording->machine.line_size));
}
