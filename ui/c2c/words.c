// SPDX-License-Identifier: GPL-2.0-only
#include "ui/c2c/words.h"

#include <inttypes.h>

#include "util/base/buffer.h"
#include "util/base/scoped.h"

enum {
	THIN_SUPPORT = 20 /* fewer observations than this earn a caution */
};

const char words_introduction[] =
	"CPUs pass memory to each other in whole cache lines. When one thread writes to a line, "
	"every other thread that uses any of it must fetch it again, which is slow.";

static void add_support(struct buffer *out, const struct finding *line)
{
	static const char *const kinds[] = {
		[EVIDENCE_HARDWARE] = "served from another CPU's cache",
		[EVIDENCE_INFERRED] = "accesses close in time to another thread's",
		[EVIDENCE_WATCHPOINT] = "accesses seen by watchpoints",
	};

	if (!line->evidence)
		return;
	buffer_printf(out, "; %" PRIu64 " %s", line->support, kinds[line->evidence]);
	if (line->support < THIN_SUPPORT)
		buffer_add_text(out, ". That is few: record for longer before you act on it");
}

const struct verdict_words *verdict_words(enum verdict verdict)
{
	static const struct verdict_words words[] = {
		[VERDICT_NONE] = { "NOT CONTENDED", "No threads were seen to fight over this line.",
				   STYLE_FAINT },
		[VERDICT_FALSE_SHARING] = { "FALSE SHARING",
					    "Threads use separate bytes, but each write takes the whole line from the rest.",
					    STYLE_BAD },
		[VERDICT_TRUE_SHARING] = { "TRUE SHARING",
					   "Threads use the very same bytes, so padding cannot help.",
					   STYLE_SHARED },
		[VERDICT_MIXED] = { "MIXED SHARING",
				    "Threads share some bytes, and other data suffers from lying beside them.",
				    STYLE_CAUTION },
		[VERDICT_UNCLEAR] = { "UNCLEAR",
				      "The line is contended, but the samples do not show with whom.",
				      STYLE_STRONG },
	};

	return &words[verdict];
}

const char *words_evidence(enum evidence evidence)
{
	static const char *const words[] = {
		[EVIDENCE_NONE] = "",
		[EVIDENCE_HARDWARE] = "seen by hardware",
		[EVIDENCE_INFERRED] = "inferred from timing",
		[EVIDENCE_WATCHPOINT] = "seen by watchpoints",
	};

	return words[evidence];
}

const char *words_overview(struct arena *arena, const struct findings *findings)
{
	size_t contended = 0;

	for (size_t i = 0; i < findings->line_count; i++)
		contended += findings->lines[i].verdict != VERDICT_NONE;
	return arena_printf(
		arena, "%s in %s from %s",
		contended ? words_count(arena, contended, "contended cache line") :
			    "No contended cache lines",
		words_count(arena, counts_get(&findings->summary, COUNTER_SAMPLES), "sample"),
		sample_source_title(findings->source));
}

const char *words_parties(struct arena *arena, const struct finding *line)
{
	const char *threads = words_count(arena, line->thread_count, "thread");

	if (!line->cpu_count)
		return threads;
	return arena_printf(arena, "%s on %s", threads, words_count(arena, line->cpu_count, "CPU"));
}

const char *words_trust(struct arena *arena, const struct finding *line,
			const struct line_detail *detail)
{
	SCOPED(buffer) text = { 0 };
	bool assumed = false;

	buffer_printf(&text, "%s on line 0x%" PRIx64, words_count(arena, line->samples, "sample"),
		      line->address);
	add_support(&text, line);
	for (size_t i = 0; i < detail->access_count; i++)
		assumed |= detail->accesses[i].size_origin == SIZE_ASSUMED;
	if (assumed)
		buffer_add_text(&text,
				". Sizes marked ? are assumed to end before the next sampled "
				"offset; wider accesses would overlap");
	return arena_printf(arena, "%s.", buffer_text(&text));
}

const char *words_function(struct arena *arena, const struct line_access *access)
{
	if (access->symbol || access->inlined)
		return access->inlined ? access->inlined : access->symbol;
	if (!access->module)
		return arena_printf(arena, "0x%" PRIx64, access->ip);
	return arena_printf(arena, "%s+0x%" PRIx64, basename(access->module),
			    access->module_offset);
}
