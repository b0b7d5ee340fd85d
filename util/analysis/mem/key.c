// SPDX-License-Identifier: GPL-2.0-only
#include "util/analysis/mem/key.h"

#include <assert.h>

#include "util/analysis/mem/code_keys.h"
#include "util/analysis/mem/data_keys.h"
#include "util/analysis/mem/source_keys.h"
#include "util/analysis/mem/task_keys.h"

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
	{ "parent", .lacking = "-g shows who calls each row" },
	{ "cpu", "CPU", label_cpu, NEED_CPU, .numeric = true },
	{ "socket", "Socket", label_socket, NEED_CPU, .numeric = true },
	{ "srcline", "Source:Line", label_srcline, NEED_CODE },
	{ "srcfile", "Source File", label_srcfile, NEED_CODE },
	{ "local_weight", "Local Weight", LATENCY(NUMBER_WEIGHT) },
	{ "weight", "Weight", TOTAL_LATENCY(NUMBER_WEIGHT) },
	{ "transaction", "Transaction", label_transaction, NEED_RECORD },
	{ "trace", .lacking = "'memprof script' prints the fields of tracepoints" },
	{ "symbol_size", "Symbol size", label_symbol_size, NEED_CODE, .numeric = true },
	{ "dso_size", "DSO size", label_module_size, NEED_CODE, .numeric = true },
	{ "cgroup", "Cgroup", label_cgroup, NEED_RECORD },
	{ "cgroup_id", .lacking = "'cgroup' names the group, if recorded with --all-cgroups" },
	{ "ipc_null", .lacking = "it is always empty in perf's memory report" },
	{ "time", "Time", .number = NUMBER_TIME, .present = present_time },
	{ "code_page_size", "Code Page Size", label_code_page_size, NEED_RECORD, .numeric = true },
	{ "local_ins_lat", "Local INSTR Latency", LATENCY(NUMBER_WEIGHT2) },
	{ "ins_lat", "INSTR Latency", TOTAL_LATENCY(NUMBER_WEIGHT2) },
	{ "local_p_stage_cyc", "Local Pipeline Stage Cycle", LATENCY(NUMBER_WEIGHT3) },
	{ "p_stage_cyc", "Pipeline Stage Cycle", TOTAL_LATENCY(NUMBER_WEIGHT3) },
	{ "addr", "Address", label_ip, NEED_CODE },
	{ "local_retire_lat", "Local Retire Latency", LATENCY(NUMBER_WEIGHT3) },
	{ "retire_lat", "Retire Latency", TOTAL_LATENCY(NUMBER_WEIGHT3) },
	{ "simd", .lacking = "samples do not keep SPE's vector flags" },
	{ "type", "Data Type", label_type, NEED_TYPE },
	{ "typeoff", "Data Type Offset", label_type_offset, NEED_TYPE },
	{ "symoff", "Symbol Offset", label_symbol_offset, NEED_CODE },
	{ "typecln", "Data Type Cacheline", label_type_line, NEED_TYPE },
	{ "parallelism", .lacking = "the report does not follow how many threads run" },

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
