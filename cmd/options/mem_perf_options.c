// SPDX-License-Identifier: GPL-2.0-only
#include "cmd/options/mem_options.h"

static bool accept_if_colourless(void *field, const char *value, struct error *err)
{
	return (value && !strcmp(value, "never")) || option_refuse(field, value, err);
}

#define REFUSED OPTION_REFUSED_FOR

static const char see_info[] = "'memprof info' shows a recording's header and counts";
static const char see_dump[] = "'memprof script -D' shows a recording's records";
static const char see_callers[] = "-g shows each row's callers, innermost first";
static const char see_branches[] = "'memprof script -F +brstack' prints branch stacks";
static const char see_code[] =
	"--sort srcline or symoff gives a row for each line or instruction; the browser of "
	"'memprof c2c report' shows the code";
static const char own_reader[] = "memprof reads binaries itself; --symfs says where they are";
static const char see_events[] = "each event that has samples gets its own table";
static const char see_time[] = "--time START,STOP selects a span of the recording";
static const char see_threads[] = "--sort pid gives a row for each thread";

const struct option_spec mem_perf_option_specs[] = {
	{ "show-nr-samples", 'n', NULL, NULL, option_accept },
	{ "mem-mode", 0, NULL, NULL, option_accept },
	{ "no-children", 0, NULL, NULL, option_accept },
	{ "no-group", 0, NULL, NULL, option_accept },
	{ "skip-empty", 0, NULL, NULL, option_accept },
	{ "inline", 0, NULL, NULL, option_accept },
	{ "stdio-color", 0, "WHEN", NULL, accept_if_colourless,
	  .instead = "these tables have no colour; --format html has" },

	REFUSED("header", 0, see_info),
	REFUSED("header-only", 0, see_info),
	REFUSED("show-info", 'I', see_info),
	REFUSED("stats", 0, see_info),
	REFUSED("tasks", 0, see_dump),
	REFUSED("mmaps", 0, see_dump),
	REFUSED("dump-raw-trace", 0, see_dump),
	REFUSED("disable-order", 0, see_dump),
	REFUSED("raw-trace", 0, "'memprof script' prints the fields of tracepoints"),
	REFUSED("samples", 0, "-D prints each sample"),

	REFUSED("inverted", 'G', see_callers),
	REFUSED("children", 0, see_callers),
	REFUSED("parent", 0, see_callers),
	REFUSED("exclude-other", 0, see_callers),
	REFUSED("ignore-callees", 0, see_callers),
	REFUSED("no-inline", 0, see_callers),
	REFUSED("show-ref-call-graph", 0, see_callers),
	REFUSED("unwind-style", 0, see_callers),
	REFUSED("stitch-lbr", 0, see_callers),
	REFUSED("branch-stack", 'b', see_branches),
	REFUSED("branch-history", 0, see_branches),
	REFUSED("total-cycles", 0, see_branches),

	REFUSED("source", 0, see_code),
	REFUSED("no-source", 0, see_code),
	REFUSED("asm-raw", 0, see_code),
	REFUSED("disassembler-style", 'M', see_code),
	REFUSED("percent-type", 0, "--percentage chooses what overhead is a share of"),
	REFUSED("addr2line", 0, own_reader),
	REFUSED("addr2line-style", 0, own_reader),
	REFUSED("objdump", 0, own_reader),
	REFUSED("prefix", 0, own_reader),
	REFUSED("prefix-strip", 0, own_reader),
	REFUSED("modules", 'm', "--kallsyms names the symbols of modules too"),
	REFUSED("ignore-vmlinux", 0,
		"--kallsyms FILE names the kernel's symbols without a vmlinux"),
	REFUSED("demangle-kernel", 0, "names are demangled unless --no-demangle is given"),

	REFUSED("group", 0, see_events),
	REFUSED("group-sort-idx", 0, see_events),
	REFUSED("no-skip-empty", 0, see_events),
	REFUSED("switch-on", 0, see_time),
	REFUSED("switch-off", 0, see_time),
	REFUSED("show-on-off-events", 0, see_time),
	REFUSED("threads", 0, see_threads),
	REFUSED("parallelism", 0, see_threads),
	REFUSED("latency", 0, "--fields +p50,p99 shows the latency of accesses"),
	REFUSED("socket-filter", 0, "--cpu selects a socket's CPUs, and --sort socket splits them"),
	REFUSED("pretty", 0, "--format chooses the form of the output"),
	REFUSED("gtk", 0, "--format html writes a page for a web browser"),
	{ 0 },
};
