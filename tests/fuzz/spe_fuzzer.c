// SPDX-License-Identifier: GPL-2.0-only
#include "tests/fuzz/fuzz.h"
#include "tests/support/scenario.h"

static const char *write_recording(void)
{
	static struct scenario s = { .source = SCENARIO_SPE };

	scenario_process(&s, .name = "app");
	scenario_switch(&s, .time_ns = 1000, .tid = SCENARIO_PID);
	scenario_load(&s, .addr = SCENARIO_HEAP);
	return scenario_path(&s);
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size)
{
	fuzz_aux(write_recording, bytes, size);
	return 0;
}
