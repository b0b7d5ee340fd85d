// SPDX-License-Identifier: GPL-2.0-only
/* The options that say where binaries are. The group's struct is a struct symbol_options. */
#pragma once

#include "arch/arch.h"
#include "cmd/options/options.h"
#include "util/symbol/symbols.h"

extern const struct option_spec symbol_option_specs[];

/* symbols_new() with the parsed @options and every architecture's instruction set. */
static inline struct symbols *symbol_options_open(const struct symbol_options *options,
						  const struct machine *machine,
						  struct notes *notes)
{
	struct symbol_options complete = *options;

	complete.instruction_sets = arch_instruction_sets;
	return symbols_new(machine, &complete, notes);
}
