// SPDX-License-Identifier: GPL-2.0-only
#include "cmd/options/mem_options.h"

static bool accept_if_colourless(void *field, const char *value, struct error *err)
{
	return (value && !strcmp(value, "never")) || option_refuse(field, value, err);
}

static bool refer_to_script(void *field, const char *value, struct error *err)
{
	option_refuse(field, value, err);
	return error_remedy(err, "'memprof script' shows a recording's records");
}

/* The value is optional, so that a refusal comes before any complaint about it. */
#define HIDDEN(name, letter, setter)                    \
	{                                               \
		(name), (letter), "[X]", NULL, (setter) \
	}
#define REFUSED(name) OPTION_REFUSED(name, 0)

const struct option_spec mem_perf_option_specs[] = {
	{ "show-nr-samples", 'n', NULL, NULL, option_accept },
	{ "mem-mode", 0, NULL, NULL, option_accept },
	{ "no-children", 0, NULL, NULL, option_accept },
	{ "no-group", 0, NULL, NULL, option_accept },
	{ "skip-empty", 0, NULL, NULL, option_accept },
	{ "inline", 0, NULL, NULL, option_accept },
	{ "stdio-color", 0, "WHEN", NULL, accept_if_colourless },

	HIDDEN("header", 0, option_refer_to_info),
	HIDDEN("header-only", 0, option_refer_to_info),
	HIDDEN("show-info", 'I', option_refer_to_info),
	HIDDEN("stats", 0, option_refer_to_info),
	HIDDEN("tasks", 0, refer_to_script),
	HIDDEN("mmaps", 0, refer_to_script),
	HIDDEN("dump-raw-trace", 0, refer_to_script),

	OPTION_REFUSED("hierarchy", 'H'),
	OPTION_REFUSED("inverted", 'G'),
	OPTION_REFUSED("modules", 'm'),
	OPTION_REFUSED("disassembler-style", 'M'),
	OPTION_REFUSED("branch-stack", 'b'),
	REFUSED("addr2line"),
	REFUSED("addr2line-style"),
	REFUSED("asm-raw"),
	REFUSED("branch-history"),
	REFUSED("children"),
	REFUSED("demangle-kernel"),
	REFUSED("disable-order"),
	REFUSED("exclude-other"),
	REFUSED("group"),
	REFUSED("group-sort-idx"),
	REFUSED("gtk"),
	REFUSED("ignore-callees"),
	REFUSED("ignore-vmlinux"),
	REFUSED("latency"),
	REFUSED("no-inline"),
	REFUSED("no-skip-empty"),
	REFUSED("no-source"),
	REFUSED("objdump"),
	REFUSED("parallelism"),
	REFUSED("parent"),
	REFUSED("percent-type"),
	REFUSED("prefix"),
	REFUSED("prefix-strip"),
	REFUSED("pretty"),
	REFUSED("raw-trace"),
	REFUSED("samples"),
	REFUSED("show-on-off-events"),
	REFUSED("show-ref-call-graph"),
	REFUSED("socket-filter"),
	REFUSED("source"),
	REFUSED("stitch-lbr"),
	REFUSED("switch-off"),
	REFUSED("switch-on"),
	REFUSED("threads"),
	REFUSED("total-cycles"),
	REFUSED("unwind-style"),
	{ 0 },
};
