// SPDX-License-Identifier: GPL-2.0-only
#include "tests/fuzz/fuzz.h"
#include "util/sample/itrace.h"

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size)
{
	SCOPED_FREE char *text = xstrndup((const char *)bytes, size);
	struct itrace itrace;
	struct error err = { 0 };

	if (!itrace_parse(&itrace, text, &err)) {
		assert(*err.text);
		return 0;
	}
	for (uint32_t kinds = itrace.kinds; kinds; kinds &= kinds - 1)
		assert(itrace_letter(kinds & -kinds));
	return 0;
}
