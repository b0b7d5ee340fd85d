// SPDX-License-Identifier: GPL-2.0-only
#include "util/analysis/advice/advice.h"

#include "util/analysis/advice/plan_words.h"
#include "util/analysis/advice/planner.h"
#include "util/analysis/advice/true_sharing.h"
#include "util/base/scoped.h"

struct advice advice_for_finding(enum verdict verdict, const struct advised_line *lines,
				 size_t count, uint32_t line_size, struct access_log *log,
				 struct arena *arena)
{
	struct advice advice = { .plan = { line_size, is_kernel_address(lines->key.position) } };
	SCOPED(buffer) text = { 0 };

	count = MIN(count, ADVICE_MAX_LINES);
	if (verdict == VERDICT_UNCLEAR)
		buffer_add_text(&text,
				"find the other user of this line first: record for longer, with "
				"both loads and stores, and with -a if it may be another process.");
	if (verdict == VERDICT_FALSE_SHARING || verdict == VERDICT_MIXED) {
		plan_layout(&advice.plan, lines, count, log, arena);
		plan_words_append(&text, &advice.plan);
	}
	if (verdict == VERDICT_TRUE_SHARING || verdict == VERDICT_MIXED)
		true_sharing_advise(&text, lines, count);
	advice.text = text.size ? arena_strdup(arena, buffer_text(&text)) : NULL;
	return advice;
}
