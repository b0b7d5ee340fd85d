// SPDX-License-Identifier: GPL-2.0-only
#include "util/perfdata/event_name.h"

#include <linux/hw_breakpoint.h>

#include "util/base/buffer.h"
#include "util/base/scoped.h"

static const char *const hardware_names[] = {
	"cycles",
	"instructions",
	"cache-references",
	"cache-misses",
	"branches",
	"branch-misses",
	"bus-cycles",
	"stalled-cycles-frontend",
	"stalled-cycles-backend",
	"ref-cycles",
};

static const char *const software_names[] = {
	"cpu-clock",	"task-clock",	"page-faults",	    "context-switches", "cpu-migrations",
	"minor-faults", "major-faults", "alignment-faults", "emulation-faults", "dummy",
};

static const char *const cache_names[] = { "L1-dcache", "L1-icache", "LLC", "dTLB",
					   "iTLB",	"branch",    "node" };

/* By operation, then by result. */
static const char *const cache_outcomes[][2] = {
	{ "loads", "load-misses" },
	{ "stores", "store-misses" },
	{ "prefetches", "prefetch-misses" },
};

#define NAME_IN(names, index, otherwise) ((index) < COUNT_OF(names) ? (names)[index] : (otherwise))

static void add_cache_name(struct buffer *name, uint64_t config)
{
	uint8_t cache = config, operation = config >> 8, result = config >> 16;

	if (cache < COUNT_OF(cache_names) && operation < COUNT_OF(cache_outcomes) && result < 2)
		buffer_printf(name, "%s-%s", cache_names[cache], cache_outcomes[operation][result]);
	else
		buffer_add_text(name, "invalid-cache");
}

static void add_breakpoint_name(struct buffer *name, const struct perf_event_attr *attr)
{
	buffer_printf(name, "mem:0x%llx:%s%s%s", (unsigned long long)attr->bp_addr,
		      attr->bp_type & HW_BREAKPOINT_R ? "r" : "",
		      attr->bp_type & HW_BREAKPOINT_W ? "w" : "",
		      attr->bp_type & HW_BREAKPOINT_X ? "x" : "");
}

/* False for a type that has no names. */
static bool add_base_name(struct buffer *name, const struct perf_event_attr *attr)
{
	/* On hybrid machines the upper half of a generic event's config is its PMU. */
	uint32_t generic = attr->config;

	if (attr->type == PERF_TYPE_HARDWARE)
		buffer_add_text(name, NAME_IN(hardware_names, generic, "unknown-hardware"));
	else if (attr->type == PERF_TYPE_SOFTWARE)
		buffer_add_text(name, NAME_IN(software_names, attr->config, "unknown-software"));
	else if (attr->type == PERF_TYPE_HW_CACHE)
		add_cache_name(name, attr->config);
	else if (attr->type == PERF_TYPE_RAW)
		buffer_printf(name, "raw 0x%llx", (unsigned long long)attr->config);
	else if (attr->type == PERF_TYPE_BREAKPOINT)
		add_breakpoint_name(name, attr);
	return name->size;
}

static void add_modifiers(struct buffer *name, const struct perf_event_attr *attr)
{
	SCOPED(buffer) letters = { 0 };
	bool by_mode = attr->exclude_kernel || attr->exclude_user || attr->exclude_hv;

	if (by_mode)
		buffer_printf(&letters, "%s%s%s", attr->exclude_kernel ? "" : "k",
			      attr->exclude_user ? "" : "u", attr->exclude_hv ? "" : "h");
	buffer_add(&letters, "ppp", attr->precise_ip);
	if (attr->exclude_host || attr->exclude_guest == (by_mode || attr->precise_ip))
		buffer_printf(&letters, "%s%s", attr->exclude_host ? "" : "H",
			      attr->exclude_guest ? "" : "G");
	if (letters.size)
		buffer_printf(name, ":%s", buffer_text(&letters));
}

char *event_name_default(const struct perf_event_attr *attr)
{
	SCOPED(buffer) name = { 0 };

	if (attr->type == PERF_TYPE_TRACEPOINT)
		return xstrdup("unknown tracepoint");
	if (!add_base_name(&name, attr))
		return xasprintf("unknown attr type: %u", attr->type);
	add_modifiers(&name, attr);
	return xstrdup(buffer_text(&name));
}
