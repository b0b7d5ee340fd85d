// SPDX-License-Identifier: GPL-2.0-only
#include "util/analysis/mem/key.h"

#include <assert.h>
#include <ctype.h>
#include <inttypes.h>

#include "util/analysis/mem/locality.h"
#include "util/base/clock.h"
#include "util/base/digits.h"
#include "util/base/scoped.h"
#include "util/heap/allocation_site.h"
#include "util/sample/data_src_text.h"

/* ---- The instruction that made the access. */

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

static struct mem_label label_symbol(struct mem_names *names, const struct mem_sample *sample)
{
	struct symbol symbol;

	if (!symbols_find(names->symbols, sample->code, sample->ip, &symbol))
		return label_bare_address(names, sample);
	return label_place(names, sample,
			   mem_names_printf(names, "%s%s", mode_tag(names, sample), symbol.name),
			   place_of(sample) - symbol.offset);
}

static struct mem_label label_symbol_offset(struct mem_names *names,
					    const struct mem_sample *sample)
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
static struct mem_label label_instruction(struct mem_names *names, const struct mem_sample *sample)
{
	if (!names->perf_style)
		return label_symbol_offset(names, sample);
	return label_place(names, sample, label_symbol(names, sample).cell.text, place_of(sample));
}

static struct mem_label label_symbol_size(struct mem_names *names, const struct mem_sample *sample)
{
	struct symbol symbol;

	if (!symbols_find(names->symbols, sample->code, sample->ip, &symbol))
		return mem_label_unknown(names, "unknown");
	return (struct mem_label){ cell_count(symbol.size) };
}

static struct mem_label label_ip(struct mem_names *names UNUSED, const struct mem_sample *sample)
{
	return (struct mem_label){ cell_hex(sample->ip) };
}

static struct mem_label label_code_module(struct mem_names *names, const struct mem_sample *sample)
{
	return label_place(names, sample, symbols_module(names->symbols, sample->code), 0);
}

static struct mem_label label_module_size(struct mem_names *names, const struct mem_sample *sample)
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

static struct mem_label label_srcline(struct mem_names *names, const struct mem_sample *sample)
{
	unsigned line;
	const char *path = source_path(names, sample, &line);

	if (path)
		return label_source(names, path, mem_names_printf(names, ":%u", line));
	return mem_label_text(names, mem_names_printf(names, "%s[%" PRIx64 "]",
						      symbols_module(names->symbols, sample->code),
						      place_of(sample)));
}

static struct mem_label label_srcfile(struct mem_names *names, const struct mem_sample *sample)
{
	unsigned line;
	const char *path = source_path(names, sample, &line);

	return path ? label_source(names, path, "") : mem_label_unknown(names, "??");
}

/* ---- The memory that was accessed. */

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

static struct mem_label label_data_mode(struct mem_names *names, const struct mem_sample *sample)
{
	if (!names->perf_style)
		return mem_label_text(names, "");
	return mem_label_text(names, is_kernel_data(sample) ? "[k] " : "[.] ");
}

/* Equal addresses share a row, unless their mappings could give them different names. */
static struct mem_label label_data_place(struct mem_names *names, const struct mem_sample *sample)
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
static struct mem_label label_line_place(struct mem_names *names, const struct mem_sample *sample)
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

	digits_hex(mempcpy(mempcpy(text, tag, length), "0x", 2), addr);
	return text;
}

static bool find_data_symbol(struct mem_names *names, const struct mapping *mapping, uint64_t addr,
			     struct symbol *symbol)
{
	pthread_mutex_lock(&names->lock);
	bool found = symbols_find(names->symbols, mapping, addr, symbol);

	pthread_mutex_unlock(&names->lock);
	return found;
}

static struct cell present_data_symbol(struct mem_names *names, const struct mem_value *value,
				       struct arena *arena)
{
	const struct mem_label *label = value->label;
	struct symbol symbol;

	if (label->mapping && find_data_symbol(names, label->mapping, value->number, &symbol))
		return cell_text(arena_printf(arena, "%s%s+0x%" PRIx64, label->cell.text,
					      symbol.name, symbol.offset));
	if (names->perf_style)
		return cell_text(tagged_address(label->cell.text, value->number, arena));
	return value->number ? cell_hex(value->number) : cell_text(NULL);
}

static struct mem_label label_data_module(struct mem_names *names, const struct mem_sample *sample)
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

static struct mem_label label_object(struct mem_names *names, const struct mem_sample *sample)
{
	const char *allocated = allocation_name(names, sample);
	struct symbol symbol;

	if (allocated)
		return mem_label_text(names, allocated);
	if (!symbols_find(names->symbols, sample->data, sample->addr, &symbol))
		return label_data_module(names, sample);
	struct mem_label label = mem_label_text(names, symbol.name);

	/* Variables of one name stay apart by size and page offset, which ASLR does not change. */
	label.identity = hash_mix(symbol.size, (sample->addr - symbol.offset) % SMALLEST_PAGE);
	return label;
}

static bool find_type(struct mem_names *names, const struct mem_sample *sample,
		      struct typed_offset *found)
{
	struct access_site site = access_site_of(sample);

	return naming_type(names->naming, &site, found);
}

static struct mem_label label_type(struct mem_names *names, const struct mem_sample *sample)
{
	struct typed_offset found;

	if (!find_type(names, sample, &found))
		return mem_label_unknown(names, "(unknown)");
	return mem_label_text(names, found.type);
}

static struct mem_label label_type_offset(struct mem_names *names, const struct mem_sample *sample)
{
	struct typed_offset found;

	if (!find_type(names, sample, &found))
		return mem_label_unknown(names, "(unknown)");
	return mem_label_text(names, mem_names_printf(names, "%s +%#" PRIx64 " (%s)", found.type,
						      found.offset,
						      found.member ? found.member : "no field"));
}

static struct mem_label label_type_line(struct mem_names *names, const struct mem_sample *sample)
{
	struct typed_offset found;

	if (!find_type(names, sample, &found))
		return mem_label_unknown(names, "(unknown)");
	return mem_label_text(names,
			      mem_names_printf(names, "%s: cache-line %" PRIu64, found.type,
					       found.offset / names->recording->machine.line_size));
}

/* ---- What the processor says about the access. */

static struct mem_label label_part(struct mem_names *names, const struct mem_sample *sample,
				   enum data_src_part part)
{
	names->scratch.size = 0;
	data_src_part_text(&names->scratch, sample->data_src, part);
	return mem_label_text(names, buffer_text(&names->scratch));
}

static struct mem_label label_op(struct mem_names *names, const struct mem_sample *sample)
{
	return label_part(names, sample, DATA_SRC_OP);
}

static struct mem_label label_level(struct mem_names *names, const struct mem_sample *sample)
{
	return label_part(names, sample, DATA_SRC_LEVEL);
}

static struct mem_label label_region(struct mem_names *names, const struct mem_sample *sample)
{
	return label_part(names, sample, DATA_SRC_REGION);
}

static struct mem_label label_snoop(struct mem_names *names, const struct mem_sample *sample)
{
	return label_part(names, sample, DATA_SRC_SNOOP);
}

static struct mem_label label_tlb(struct mem_names *names, const struct mem_sample *sample)
{
	return label_part(names, sample, DATA_SRC_TLB);
}

static struct mem_label label_locked(struct mem_names *names, const struct mem_sample *sample)
{
	return label_part(names, sample, DATA_SRC_LOCKED);
}

static struct mem_label label_blocked(struct mem_names *names, const struct mem_sample *sample)
{
	return label_part(names, sample, DATA_SRC_BLOCKED);
}

static struct mem_label label_transaction(struct mem_names *names, const struct mem_sample *sample)
{
	static const char *const bits[] = { "EL",    "TX",  "SYNC",	 "ASYNC",
					    "RETRY", "CON", "CAP-WRITE", "CAP-READ" };
	struct buffer *text = &names->scratch;
	struct sample_record fields;

	if (!recording_parse_sample(names->recording, sample, &fields) || !fields.transaction)
		return mem_label_unknown(names, "N/A");
	text->size = 0;
	for (size_t bit = 0; bit < COUNT_OF(bits); bit++)
		if (fields.transaction >> bit & 1)
			buffer_printf(text, "%s%s", text->size ? " " : "", bits[bit]);
	if (fields.transaction >> PERF_TXN_ABORT_SHIFT)
		buffer_printf(text, " :%" PRIx64, fields.transaction >> PERF_TXN_ABORT_SHIFT);
	return mem_label_text(names, buffer_text(text));
}

static struct mem_label label_page_size(struct mem_names *names, uint64_t size)
{
	static const char units[] = "BKMG";
	const char *unit = units;

	if (!size)
		return mem_label_unknown(names, "N/A");
	if (!names->perf_style)
		return (struct mem_label){ cell_count(size) };
	for (; size >= 1024 && unit[1]; unit++)
		size /= 1024;
	return mem_label_text(names, mem_names_printf(names, "%" PRIu64 "%c", size, *unit));
}

static struct mem_label label_code_page_size(struct mem_names *names,
					     const struct mem_sample *sample)
{
	struct sample_record fields;
	bool parsed = recording_parse_sample(names->recording, sample, &fields);

	return label_page_size(names, parsed ? fields.code_page_size : 0);
}

static struct mem_label label_data_page_size(struct mem_names *names,
					     const struct mem_sample *sample)
{
	return label_page_size(names, sample->page_shift ? UINT64_C(1) << sample->page_shift : 0);
}

/* ---- Who made the access, where and when. */

static const char *comm_or_id(struct mem_names *names, const char *comm, int32_t tid)
{
	return comm ? comm : mem_names_printf(names, ":%d", tid);
}

static struct mem_label label_task(struct mem_names *names, int32_t tid, const char *comm)
{
	return mem_label_text(names,
			      mem_names_printf(names, "%d:%s", tid, comm_or_id(names, comm, tid)));
}

static struct mem_label label_thread(struct mem_names *names, const struct mem_sample *sample)
{
	return label_task(names, sample->tid, sample->comm);
}

/* By the main thread's last name before any exec, so that a process is one row. */
static struct mem_label label_process(struct mem_names *names, const struct mem_sample *sample)
{
	const struct timeline *timeline = names->recording->machine.timeline;
	const struct task *leader = timeline_task(timeline, sample->pid,
						  timeline_owner(timeline, sample->owner)->from_ns);

	while (leader && leader->until_ns != TIME_UNKNOWN) {
		const struct task *next = timeline_task(timeline, sample->pid, leader->until_ns);

		if (!next || next == leader || next->owner != leader->owner)
			break;
		leader = next;
	}
	return label_task(names, sample->pid, leader ? leader->comm : NULL);
}

static struct mem_label label_comm(struct mem_names *names, const struct mem_sample *sample)
{
	return mem_label_text(names, comm_or_id(names, sample->comm, sample->tid));
}

static struct mem_label label_comm_without_digits(struct mem_names *names,
						  const struct mem_sample *sample)
{
	const char *comm = comm_or_id(names, sample->comm, sample->tid);
	SCOPED(buffer) text = { 0 };

	for (const char *next = comm; *next; next++)
		if (!isdigit((unsigned char)*next))
			buffer_add_u8(&text, *next);
		else if (!isdigit((unsigned char)next[1]))
			buffer_add_text(&text, "<N>");
	return mem_label_text(names, buffer_text(&text));
}

static struct mem_label label_cgroup(struct mem_names *names, const struct mem_sample *sample)
{
	struct sample_record fields;

	if (!recording_parse_sample(names->recording, sample, &fields) || !fields.cgroup)
		return mem_label_unknown(names, "N/A");
	const char *path = cgroup_paths_find(&names->cgroups, fields.cgroup);

	return mem_label_text(names,
			      path ? path : mem_names_printf(names, "id %" PRIu64, fields.cgroup));
}

static struct mem_label label_id(struct mem_names *names, int32_t id)
{
	if (id < 0)
		return mem_label_unknown(names, "-001");
	if (!names->perf_style)
		return (struct mem_label){ cell_count(id) };
	return mem_label_text(names, mem_names_printf(names, "%03d", id));
}

static struct mem_label label_cpu(struct mem_names *names, const struct mem_sample *sample)
{
	return label_id(names, sample->cpu);
}

static struct mem_label label_socket(struct mem_names *names, const struct mem_sample *sample)
{
	const struct features *features = &names->recording->file.features;
	bool known = sample->cpu >= 0 && (size_t)sample->cpu < features->socket_of_cpu.count;

	return label_id(names, known ? features->socket_of_cpu.items[sample->cpu] : -1);
}

static struct mem_label label_node(struct mem_names *names, int32_t node)
{
	return node < 0 ? mem_label_unknown(names, "N/A") : (struct mem_label){ cell_count(node) };
}

static struct mem_label label_cpu_node(struct mem_names *names, const struct mem_sample *sample)
{
	return label_node(names, machine_cpu_node(&names->recording->machine, sample->cpu));
}

static struct mem_label label_data_node(struct mem_names *names, const struct mem_sample *sample)
{
	return label_node(names, locality_data_node(&names->recording->machine, sample));
}

static struct cell present_time(struct mem_names *names, const struct mem_value *value,
				struct arena *arena)
{
	uint64_t seconds = value->number / NS_PER_SECOND, rest_ns = value->number % NS_PER_SECOND;

	if (value->number == TIME_UNKNOWN)
		return cell_text(names->perf_style ? "N/A" : NULL);
	if (names->nanoseconds)
		return cell_text(arena_printf(arena, "%" PRIu64 ".%09" PRIu64, seconds, rest_ns));
	return cell_text(arena_printf(arena, "%" PRIu64 ".%06" PRIu64, seconds, rest_ns / 1000));
}

/* ---- The table of keys. */

enum {
	NEED_TYPE = NEED_CODE | NEED_DATA | NEED_OBJECT | NEED_OFFSET
};

/* perf's "global" latencies: one sample's, times the samples of the row. */
static struct cell present_total(struct mem_names *names UNUSED, const struct mem_value *value,
				 struct arena *arena UNUSED)
{
	return cell_count(value->number * value->samples);
}

#define LATENCY(which) .number = (which), .numeric = true
#define TOTAL_LATENCY(which) LATENCY(which), .present = present_total

const struct mem_key mem_keys[] = {
	{ "pid", "Pid:Command", label_thread, NEED_TASK },
	{ "tgid", "Tgid:Command", label_process, NEED_TASK },
	{ "comm", "Command", label_comm, NEED_TASK },
	{ "comm_nodigit", "CommandNoDigit", label_comm_without_digits, NEED_TASK },
	{ "dso", "Shared Object", label_code_module, NEED_CODE },
	{ "symbol", "Symbol", label_symbol, NEED_CODE },
	{ "parent", .why_refused = "-g shows who calls each row" },
	{ "cpu", "CPU", label_cpu, NEED_CPU, .numeric = true },
	{ "socket", "Socket", label_socket, NEED_CPU, .numeric = true },
	{ "srcline", "Source:Line", label_srcline, NEED_CODE },
	{ "srcfile", "Source File", label_srcfile, NEED_CODE },
	{ "local_weight", "Local Weight", LATENCY(NUMBER_WEIGHT) },
	{ "weight", "Weight", TOTAL_LATENCY(NUMBER_WEIGHT) },
	{ "transaction", "Transaction", label_transaction, NEED_RECORD },
	{ "trace", .why_refused = "'memprof script' prints the fields of tracepoints" },
	{ "symbol_size", "Symbol size", label_symbol_size, NEED_CODE, .numeric = true },
	{ "dso_size", "DSO size", label_module_size, NEED_CODE, .numeric = true },
	{ "cgroup", "Cgroup", label_cgroup, NEED_RECORD },
	{ "cgroup_id", .why_refused = "'cgroup' names the group, if recorded with --all-cgroups" },
	{ "ipc_null", .why_refused = "it is always empty in perf's memory report" },
	{ "time", "Time", .number = NUMBER_TIME, .present = present_time },
	{ "code_page_size", "Code Page Size", label_code_page_size, NEED_RECORD, .numeric = true },
	{ "local_ins_lat", "Local INSTR Latency", LATENCY(NUMBER_WEIGHT2) },
	{ "ins_lat", "INSTR Latency", TOTAL_LATENCY(NUMBER_WEIGHT2) },
	{ "local_p_stage_cyc", "Local Pipeline Stage Cycle", LATENCY(NUMBER_WEIGHT3) },
	{ "p_stage_cyc", "Pipeline Stage Cycle", TOTAL_LATENCY(NUMBER_WEIGHT3) },
	{ "addr", "Address", label_ip, NEED_CODE },
	{ "local_retire_lat", "Local Retire Latency", LATENCY(NUMBER_WEIGHT3) },
	{ "retire_lat", "Retire Latency", TOTAL_LATENCY(NUMBER_WEIGHT3) },
	{ "simd", .why_refused = "samples do not keep SPE's vector flags" },
	{ "type", "Data Type", label_type, NEED_TYPE },
	{ "typeoff", "Data Type Offset", label_type_offset, NEED_TYPE },
	{ "symoff", "Symbol Offset", label_symbol_offset, NEED_CODE },
	{ "typecln", "Data Type Cacheline", label_type_line, NEED_TYPE },
	{ "parallelism", .why_refused = "the report does not follow how many threads run" },

	{ "symbol_daddr", "Data Symbol", label_data_place, NEED_DATA, NUMBER_ADDRESS,
	  present_data_symbol },
	{ "symbol_iaddr", "Code Symbol", label_instruction, NEED_CODE },
	{ "dso_daddr", "Data Object", label_data_module, NEED_DATA },
	{ "locked", "Locked", label_locked, NEED_SOURCE },
	{ "tlb", "TLB access", label_tlb, NEED_SOURCE },
	{ "mem", "Memory access", label_level, NEED_SOURCE },
	{ "snoop", "Snoop", label_snoop, NEED_SOURCE },
	{ "dcacheline", "Data Cacheline", label_line_place, NEED_DATA | NEED_TASK, NUMBER_LINE,
	  present_data_symbol },
	{ "phys_daddr", "Data Physical Address", label_data_mode, NEED_DATA, NUMBER_PHYSICAL,
	  present_data_symbol },
	{ "data_page_size", "Data Page Size", label_data_page_size, NEED_DATA, .numeric = true },
	{ "blocked", "Blocked", label_blocked, NEED_SOURCE },

	{ "access", "Access", label_op, NEED_SOURCE, .own = true },
	{ "region", "Memory Region", label_region, NEED_SOURCE, .own = true },
	{ "object", "Object", label_object, NEED_DATA | NEED_OBJECT, .own = true },
	{ "node", "CPU Node", label_cpu_node, NEED_CPU, .numeric = true, .own = true },
	{ "data_node", "Data Node", label_data_node, NEED_DATA_NODE, .numeric = true, .own = true },
	{ 0 },
};

const struct mem_key *mem_key_named(const char *name)
{
	const struct mem_key *key = mem_keys;

	while (key->name && strcmp(key->name, name) != 0)
		key++;
	assert(key->name);
	return key;
}

static const struct {
	enum sample_source source;
	const char *key, *title;
} own_titles[] = {
	{ SOURCE_SPE, "local_ins_lat", "Local Issue Latency" },
	{ SOURCE_SPE, "ins_lat", "Issue Latency" },
	{ SOURCE_SPE, "local_p_stage_cyc", "Local Translation Latency" },
	{ SOURCE_SPE, "p_stage_cyc", "Translation Latency" },
	{ SOURCE_PEBS, "local_p_stage_cyc", "Local Retire Latency" },
	{ SOURCE_PEBS, "p_stage_cyc", "Retire Latency" },
	{ SOURCE_POWER, "local_ins_lat", "Finish Cyc" },
	{ SOURCE_POWER, "ins_lat", "Global Finish_cyc" },
	{ SOURCE_POWER, "local_p_stage_cyc", "Dispatch Cyc" },
	{ SOURCE_POWER, "p_stage_cyc", "Global Dispatch_cyc" },
};

const char *mem_key_title(const struct mem_key *key, const struct recording *recording)
{
	for (size_t i = 0; i < COUNT_OF(own_titles); i++)
		if (own_titles[i].source == recording->source &&
		    !strcmp(own_titles[i].key, key->name))
			return own_titles[i].title;
	return key->title;
}
