// SPDX-License-Identifier: GPL-2.0-only
#include "tests/support/opened_scenario.h"

#include "arch/arch.h"
#include "tests/support/unit.h"

void scenario_open(struct opened_scenario *opened, struct scenario *s)
{
	struct recording_options options = { .file.path = scenario_path(s),
					     .itrace.kinds = ITRACE_MEMORY,
					     .jobs = 2,
					     .decoders = arch_aux_decoders };
	struct symbol_options symbols = { .instruction_sets = arch_instruction_sets };
	struct error err;

	if (!recording_open(&opened->recording, &options, &opened->notes, &err))
		fail_msg("%s", err.text);
	opened->symbols = symbols_new(&opened->recording.machine, &symbols, &opened->notes);
}

void opened_scenario_fini(struct opened_scenario *opened)
{
	if (opened->symbols)
		symbols_free(opened->symbols);
	recording_fini(&opened->recording);
	notes_fini(&opened->notes);
}
