// SPDX-License-Identifier: GPL-2.0-only
/* The traced code is the fuzzer's own file. Each input starts with tracing enabled inside it. */
#include "tests/fuzz/fuzz.h"
#include "tests/support/pt_encoder.h"
#include "tests/support/trace_story.h"

static const char *write_recording(void)
{
	static struct trace_story story = { .per_thread = true };

	story.traced_binary = realpath("/proc/self/exe", NULL);
	return trace_story_finish(&story);
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size)
{
	SCOPED(buffer) trace = { 0 };

	pt_put_sync(&trace, 1000);
	pt_put_bytes(&trace, SCENARIO_CODE << 8 | 0x71, 7);
	buffer_add(&trace, bytes, size);
	fuzz_aux(write_recording, trace.bytes, trace.size);
	return 0;
}
