// SPDX-License-Identifier: GPL-2.0-only
#include "tests/fuzz/fuzz.h"
#include "tests/support/trace_story.h"

static const char *write_recording(void)
{
	static struct trace_story story = { .cpuid = "GenuineIntel,6,175,0" };

	trace_story_bind(&story, 0, 0, STORY_STORES, 50000);
	return trace_story_finish(&story);
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size)
{
	fuzz_aux(write_recording, bytes, size);
	return 0;
}
