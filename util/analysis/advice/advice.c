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

const char *advice_for(const struct finding *finding, const struct line_detail *detail,
		       uint32_t line_size, struct arena *arena)
{
	struct advised_line line = { { 0, finding->address }, detail };
	SCOPED(access_log) log = { 0 };

	for (size_t i = 0; i < detail->access_count; i++) {
		const struct line_access *access = &detail->accesses[i];

		for (size_t t = 0; t < access->thread_count; t++)
			for (uint64_t tick = 0; tick < 2; tick++)
				ARRAY_PUSH(&log.accesses.list,
					   (struct timed_access){
						   { 0, finding->address + access->offset },
						   tick,
						   access->threads[t].tid,
						   access->size,
						   access->threads[t].writes });
	}
	return advice_for_finding(finding->verdict, &line, 1, line_size, &log, arena).text;
}
