// SPDX-License-Identifier: GPL-2.0-only
/* Command lines described by tables, which parsing, --help and completion all read. */
#pragma once

#include <stddef.h>
#include <stdint.h>
#include <stdio.h>

#include "util/base/error.h"

/*
 * Stores @value, which is NULL if none was given, in @field. The caller names the option in errors.
 */
typedef bool option_setter(void *field, const char *value, struct error *err);

struct option_spec {
	const char *name; /* NULL ends a table */
	char letter; /* 0 if none. Where two groups have the same letter or name, the first wins. */
	const char *value; /* the placeholder, such as "FILE"; NULL for a flag; "[X]" if optional */
	const char *help; /* NULL hides an alias */
	option_setter *set;
	size_t offset; /* of the field in the group's struct */
	const char *instead; /* the remedy when @set fails without one of its own; may be NULL */
};

struct option_group {
	const char *title;
	const struct option_spec *specs; /* NULL ends a list of groups */
	size_t offset; /* of the group's struct in the command's settings */
};

option_setter option_set_flag; /* bool */
option_setter option_count_flag; /* unsigned: how often it was given */
option_setter option_set_text; /* const char * */
option_setter option_set_unsigned; /* unsigned */
option_setter option_set_u64; /* uint64_t */
option_setter option_set_top; /* size_t: above 0, and SIZE_MAX for 'all' */
/* For an option of perf's that we lack, so that it is refused by name. Give it no help. */
option_setter option_refuse;
option_setter option_refer_to_info; /* the same, where `info` does its job */
option_setter option_accept; /* for one that asks for what memprof always does */
#define OPTION_REFUSED(name, letter)                         \
	{                                                    \
		name, letter, "[VALUE]", NULL, option_refuse \
	}
/* The same, with the nearest way to get what the option gives: "use --sort srcline". */
#define OPTION_REFUSED_FOR(name, letter, nearest_way)                                  \
	{                                                                              \
		name, letter, "[VALUE]", NULL, option_refuse, .instead = (nearest_way) \
	}

/* For setters: finds @value among @words, of which some may be NULL. Lists them on failure. */
bool option_choose(const char *value, const char *const *words, size_t count, size_t *chosen,
		   struct error *err);

enum option_order {
	OPTIONS_ANYWHERE,
	OPTIONS_ONLY, /* there are no operands, so an optional value may be the next word */
	OPTIONS_FIRST, /* the first operand starts a command line of its own */
};

struct parsed_options {
	bool wants_help;
	int operand_count;
	char **operands; /* ends with NULL */
};

/* argv[0] is skipped. Failures are usage errors. */
bool options_parse(const struct option_group *groups, enum option_order order, void *settings,
		   int argc, char **argv, struct parsed_options *parsed, struct error *err);

void options_print_help(const struct option_group *groups, FILE *out);
