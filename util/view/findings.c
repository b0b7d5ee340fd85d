// SPDX-License-Identifier: GPL-2.0-only
#include "util/view/findings.h"

const char *verdict_name(enum verdict verdict)
{
	static const char *const names[] = {
		[VERDICT_FALSE_SHARING] = "false-sharing",
		[VERDICT_TRUE_SHARING] = "true-sharing",
		[VERDICT_MIXED] = "mixed",
		[VERDICT_UNCLEAR] = "unclear",
	};

	return names[verdict];
}

const char *evidence_name(enum evidence evidence)
{
	static const char *const names[] = {
		[EVIDENCE_HARDWARE] = "hardware",
		[EVIDENCE_INFERRED] = "inferred",
		[EVIDENCE_WATCHPOINT] = "watchpoint",
	};

	return names[evidence];
}
