// SPDX-License-Identifier: GPL-2.0-only
#include "cmd/options/record_options.h"

#include <ctype.h>

#include "arch/arch.h"
#include "cmd/options/amount_setters.h"
#include "cmd/options/id_setters.h"
#include "util/base/clock.h"
#include "util/base/scoped.h"
#include "util/base/word_list.h"
#include "util/record/recorder.h"

enum {
	HIGHEST_ZSTD_LEVEL = 22,
	USUAL_STACK_BYTES = 8192,
	MAX_STACK_BYTES = 64000, /* with the other fields, a record must stay below 64 KiB */
};

static bool set_types(void *field, const char *value, struct error *err)
{
	static const char *const words[] = { [WANT_LOADS] = "load", [WANT_STORES] = "store" };
	SCOPED(word_list) list = { 0 };
	size_t chosen;

	word_list_split(&list, value);
	ARRAY_FOR_EACH(word, &list.words) {
		if (!option_choose(*word, words, COUNT_OF(words), &chosen, err))
			return false;
		*(enum access_types *)field |= chosen;
	}
	return list.words.count || error_set(err, "name load, store or both");
}

/* A comma between an event's two slashes separates its terms, not events. */
static bool set_events(void *field, const char *value, struct error *err)
{
	struct record_request *request = field;
	bool in_terms = false;

	for (const char *start = value, *at = value;; at++) {
		in_terms ^= *at == '/';
		if (*at && (*at != ',' || in_terms))
			continue;
		if (at == start)
			return error_set(err, "an event's name is empty");
		ARRAY_PUSH(&request->events, xstrndup(start, at - start));
		if (!*at)
			return true;
		start = at + 1;
	}
}

static bool set_source(void *field, const char *value, struct error *err)
{
	SCOPED_ARRAY ARRAY(const char *) names = { 0 };
	size_t chosen;

	for (size_t i = 0; arch_recorders[i]; i++)
		ARRAY_PUSH(&names, arch_recorders[i]->name);
	*(const char **)field = value;
	return option_choose(value, names.items, names.count, &chosen, err);
}

static bool set_period(void *field, const char *value, struct error *err)
{
	if (!option_set_u64(field, value, err))
		return false;
	return (*(uint64_t *)field && *(uint64_t *)field <= INT64_MAX) ||
	       error_set(err, "a period is from 1 to 2^63 - 1");
}

/* The plan cuts any rate to the kernel's limit. */
static bool set_frequency(void *field, const char *value, struct error *err)
{
	if (!option_set_unsigned(field, strcmp(value, "max") ? value : "1000000", err))
		return false;
	return *(unsigned *)field || error_set(err, "the rate must be at least 1");
}

static bool set_ldlat(void *field, const char *value, struct error *err)
{
	struct latency_floor *floor = field;

	floor->given = true;
	return option_set_u64(&floor->cycles, value, err);
}

static bool set_scope(enum privilege_scope *field, enum privilege_scope scope, struct error *err)
{
	if (*field && *field != scope)
		return error_set(err,
				 "--all-user and --all-kernel together leave nothing to sample");
	*field = scope;
	return true;
}

static bool set_user_scope(void *field, const char *value UNUSED, struct error *err)
{
	return set_scope(field, SCOPE_USER, err);
}

static bool set_kernel_scope(void *field, const char *value UNUSED, struct error *err)
{
	return set_scope(field, SCOPE_KERNEL, err);
}

/* "fp", or "dwarf" with an optional ",SIZE". Sizes that perf allows are cut to fit. */
static bool set_call_graph(void *field, const char *value, struct error *err)
{
	static const char *const methods[] = { "fp", "dwarf" };
	struct record_request *request = field;
	const char *comma = strchrnul(value, ',');
	SCOPED_FREE char *method = xstrndup(value, comma - value);
	unsigned bytes = USUAL_STACK_BYTES;
	size_t unwinds;

	if (!strcmp(method, "lbr")) {
		error_set(err, "memprof does not record branch stacks");
		return error_remedy(err, "use --call-graph dwarf, or fp");
	}
	if (!option_choose(method, methods, COUNT_OF(methods), &unwinds, err))
		return false;
	if (*comma && !unwinds)
		return error_set(err, "only dwarf takes a size");
	if (*comma && !option_set_unsigned(&bytes, comma + 1, err))
		return false;
	if (!bytes || bytes > UINT16_MAX)
		return error_set(err, "the size of the stack copy is from 1 to %d bytes",
				 UINT16_MAX);
	request->call_graph = true;
	request->unwound_stack_bytes = unwinds ? MIN(ROUND_UP(bytes, 8), MAX_STACK_BYTES) : 0;
	return true;
}

/* perf takes a clock by its name, with or without CLOCK_, by a short name, or by its number. */
static bool set_clock(void *field, const char *value, struct error *err)
{
	static const struct {
		const char *name, *short_name;
		clockid_t id;
	} clocks[] = {
		{ "monotonic", "mono", CLOCK_MONOTONIC },
		{ "monotonic_raw", "raw", CLOCK_MONOTONIC_RAW },
		{ "realtime", "real", CLOCK_REALTIME },
		{ "boottime", "boot", CLOCK_BOOTTIME },
		{ "tai", "tai", CLOCK_TAI },
	};
	const char *name =
		value + (strncasecmp(value, "CLOCK_", strlen("CLOCK_")) ? 0 : strlen("CLOCK_"));

	for (size_t i = 0; i < COUNT_OF(clocks); i++) {
		SCOPED_FREE char *number = xasprintf("%d", clocks[i].id);

		if (!strcasecmp(name, clocks[i].name) || !strcasecmp(name, clocks[i].short_name) ||
		    !strcmp(value, number)) {
			*(struct clock_choice *)field = (struct clock_choice){ true, clocks[i].id };
			return true;
		}
	}
	error_set(err, "'%s' is not a clock", value);
	return error_remedy(
		err,
		"name monotonic, monotonic_raw, realtime, boottime or tai; for kernel code only, use -K");
}

static bool set_types_or_threads(void *field, const char *value, struct error *err)
{
	struct record_request *request = field;

	return isdigit((unsigned char)*value) ? option_add_tasks(&request->tids, value, err) :
						set_types(&request->types, value, err);
}

static bool set_compression(void *field, const char *value, struct error *err)
{
	unsigned level = 1;

	if (value && !option_set_unsigned(&level, value, err))
		return false;
	*(int *)field = level;
	return level <= HIGHEST_ZSTD_LEVEL ||
	       error_set(err, "the highest level is %d", HIGHEST_ZSTD_LEVEL);
}

static bool set_delay(void *field, const char *value, struct error *err)
{
	*(uint64_t *)field = DELAY_UNTIL_ENABLED;
	return !strcmp(value, "-1") || option_set_milliseconds(field, value, err);
}

static bool set_overhead(void *field, const char *value, struct error *err)
{
	return option_set_percentage(field, value, err) &&
	       (*(double *)field > 0 || error_set(err, "no recording is free: allow more than 0"));
}

/* A whole number and one letter, as perf takes them. False if @value has none of @letters. */
static bool parse_amount(const char *value, const char *letters, const uint64_t *units,
			 uint64_t *amount)
{
	char *end;
	uint64_t number = strtoull(value, &end, 10);
	const char *letter = *end && !end[1] ? strchr(letters, *end) : NULL;

	return isdigit((unsigned char)*value) && number && letter &&
	       !__builtin_mul_overflow(number, units[letter - letters], amount) &&
	       *amount <= INT64_MAX;
}

static bool parse_size(const char *value, uint64_t *bytes)
{
	return parse_amount(value, "BKMG", (const uint64_t[]){ 1, 1 << 10, 1 << 20, 1 << 30 },
			    bytes);
}

static bool set_max_size(void *field, const char *value, struct error *err)
{
	return parse_size(value, field) ||
	       error_set(err, "'%s' is not a size such as 500M, with B, K, M or G", value);
}

static bool set_switch_output(void *field, const char *value, struct error *err)
{
	static const uint64_t second = NS_PER_SECOND;
	struct part_rules *rules = field;

	if (!value || !strcmp(value, "signal")) {
		rules->on_signal = true;
		return true;
	}
	if (parse_size(value, &rules->bytes) ||
	    parse_amount(value, "smhd",
			 (const uint64_t[]){ second, 60 * second, 3600 * second, 86400 * second },
			 &rules->interval_ns))
		return true;
	error_set(err, "'%s' is neither 'signal', a size nor a time", value);
	return error_remedy(err, "sizes end in B, K, M or G, and times in s, m, h or d");
}

#define OPTION(member) offsetof(struct record_options, member)
#define REQUEST(member) OPTION(request.member)

const struct option_spec record_option_specs[] = {
	{ "output", 'o', "FILE", "write to FILE, not perf.data; - is standard output",
	  option_set_text, REQUEST(output) },
	{ "type", 't', "TYPES", "sample load, store or load,store (the default)", set_types,
	  REQUEST(types) },
	{ "event", 'e', "EVENTS", "tags or pmu/term=value/; 'list' shows the tags", set_events,
	  OPTION(request) },
	{ "source", 0, "NAME", "use only spe, pebs, ibs, power, soft or ptrace", set_source,
	  REQUEST(source) },
	{ "pid", 0, "PIDS", "sample these running processes", option_add_tasks, REQUEST(pids) },
	{ "tid", 0, "TIDS", "sample these running threads", option_add_tasks, REQUEST(tids) },
	{ "all-cpus", 'a', NULL, "sample everything that runs", option_set_flag,
	  REQUEST(all_cpus) },
	{ "cpu", 'C', "CPUS", "sample what runs on these CPUs, such as 0-3,8", option_add_cpus,
	  REQUEST(cpus) },
	{ "cgroup", 'G', "NAME", "sample what runs in this cgroup", option_set_text,
	  REQUEST(cgroup) },
	{ "delay", 'D', "MS", "begin sampling after this time; -1 waits for --control", set_delay,
	  REQUEST(delay_ns) },
	{ "control", 0, "fifo:CTL[,ACK]", "take enable, disable and stop from a FIFO, or fd:N",
	  option_set_text, REQUEST(control) },
	{ "max-size", 0, "SIZE", "stop once this much is written, such as 500M", set_max_size,
	  REQUEST(max_bytes) },
	{ "overhead", 0, "PERCENT",
	  "let a long software recording slow the program by this much, not 2", set_overhead,
	  REQUEST(overhead) },
	{ "duration", 0, "SECONDS", "stop after sampling for this time", option_set_seconds,
	  REQUEST(duration_ns) },
	{ "freq", 'F', "HZ", "samples a second on each CPU, or 'max'", set_frequency,
	  REQUEST(frequency) },
	{ "count", 'c', "PERIOD", "sample one event in PERIOD", set_period, REQUEST(period) },
	{ "ldlat", 0, "CYCLES", "sample only loads that take this long", set_ldlat,
	  REQUEST(ldlat) },
	{ "all-user", 'U', NULL, "sample only user code", set_user_scope, REQUEST(scope) },
	{ "all-kernel", 'K', NULL, "sample only the kernel", set_kernel_scope, REQUEST(scope) },
	{ "phys-data", 'p', NULL, "record physical addresses", option_set_flag,
	  REQUEST(phys_addr) },
	{ "data-page-size", 0, NULL, "record the page size of each address", option_set_flag,
	  REQUEST(data_page_size) },
	{ "callers", 'g', NULL, "record call graphs, from frame pointers", option_set_flag,
	  REQUEST(call_graph) },
	{ "call-graph", 0, "fp|dwarf[,SIZE]", "the same, or unwound from SIZE bytes of stack",
	  set_call_graph, OPTION(request) },
	{ "aux-output", 0, NULL, "send PEBS samples through Intel PT", option_set_flag,
	  REQUEST(through_pt) },
	{ "no-watchpoints", 0, NULL, "have the software sampler use its timer alone",
	  option_set_flag, REQUEST(no_watchpoints) },
	{ "no-thread-times", 0, NULL, "do not follow where the threads' time goes", option_set_flag,
	  REQUEST(no_thread_times) },
	{ "mmap-pages", 'm', "DATA[,AUX]", "each CPU's buffers, in pages or such as 4M",
	  option_set_buffer_sizes, REQUEST(buffers) },
	{ "compression-level", 'z', "[LEVEL]", "compress with zstd, by default at level 1",
	  set_compression, REQUEST(zstd_level) },
	{ "no-buildid-cache", 'N', NULL, "keep no copies of the binaries in ~/.debug",
	  option_set_flag, REQUEST(no_build_cache) },
	{ "quiet", 'q', NULL, "print only warnings and errors", option_set_flag, OPTION(quiet) },
	{ "data", 'd', NULL, NULL, option_accept },
	{ "weight", 'W', NULL, NULL, option_accept },
	{ "timestamp", 'T', NULL, NULL, option_accept },
	{ "sample-cpu", 0, NULL, NULL, option_accept },
	{ "per-thread", 0, NULL, NULL, option_refuse,
	  .instead = "leave it out, or choose threads with --tid" },
	{ "snapshot", 'S', NULL, NULL, option_refuse,
	  .instead = "choose the moment with --delay and --duration" },
	{ "branch-any", 'b', NULL, NULL, option_refuse,
	  .instead = "for callers, use -g or --call-graph dwarf" },
	{ 0 },
};

const struct option_spec record_only_option_specs[] = {
	{ "clockid", 'k', "CLOCK", "take the times from this clock, such as monotonic", set_clock,
	  REQUEST(clock) },
	{ "switch-output", 0, "[WHEN]",
	  "begin a new file on SIGUSR2, or after a size or time such as 1G or 10m",
	  set_switch_output, REQUEST(parts) },
	{ "switch-max-files", 0, "N", "keep only the newest N of those files", option_set_unsigned,
	  REQUEST(parts.max_files) },
	{ 0 },
};

const struct option_spec perf_record_option_specs[] = {
	{ "type", 't', "TYPES|TIDS", "sample load, store or both; or these running threads",
	  set_types_or_threads, OPTION(request) },
	{ 0 },
};

const struct option_spec c2c_record_option_specs[] = {
	{ "ldlat", 'l', "CYCLES", "sample only loads that take this long", set_ldlat,
	  REQUEST(ldlat) },
	{ "all-user", 'u', NULL, "sample only user code", set_user_scope, REQUEST(scope) },
	{ "all-kernel", 'k', NULL, "sample only the kernel", set_kernel_scope, REQUEST(scope) },
	{ 0 },
};

void record_options_fini(struct record_options *options)
{
	struct record_request *request = &options->request;

	ARRAY_FOR_EACH(word, &request->events)
		free(*word);
	ARRAY_FREE(&request->events);
	id_set_fini(&request->pids);
	id_set_fini(&request->tids);
	id_set_fini(&request->cpus);
}
