// SPDX-License-Identifier: GPL-2.0-only
#include "ui/c2c/words.h"

#include <inttypes.h>

#include "ui/c2c/queries.h"
#include "util/base/buffer.h"
#include "util/base/scoped.h"

enum {
	THIN_SUPPORT = 20 /* fewer observations than this earn a caution */
};

/* A span or a part that is this large is as good as the whole. */
static const double nearly_all = 0.85;

const char words_introduction[] =
	"CPUs pass memory to each other in whole cache lines. When one thread writes to a line, "
	"every other thread that uses any of it must fetch it again, which is slow.";

static void add_support(struct buffer *out, const struct line_summary *line)
{
	static const char *const kinds[] = {
		[EVIDENCE_HARDWARE] = "served from another CPU's cache",
		[EVIDENCE_INFERRED] = "accesses close in time to another CPU's",
		[EVIDENCE_WATCHPOINT] = "accesses seen by watchpoints",
	};

	if (!line->evidence)
		return;
	buffer_printf(out, "; %" PRIu64 " %s", line->support, kinds[line->evidence]);
	if (line->evidence == EVIDENCE_HARDWARE && line->same_node_snoops)
		buffer_printf(out, ", %" PRIu64 " of them in another core complex of the same node",
			      line->same_node_snoops);
	if (line->support < THIN_SUPPORT)
		buffer_add_text(out, ". That is few: record for longer before you act on it");
}

const struct verdict_words *verdict_words(enum verdict verdict)
{
	static const struct verdict_words words[] = {
		[VERDICT_NONE] = { "NOT CONTENDED", "No threads were seen to fight over this line.",
				   STYLE_FAINT },
		[VERDICT_FALSE_SHARING] = { "FALSE SHARING",
					    "CPUs use separate bytes at once, and each write takes the whole line from the rest.",
					    STYLE_BAD },
		[VERDICT_TRUE_SHARING] = { "TRUE SHARING",
					   "CPUs use the very same bytes at once, so padding cannot help.",
					   STYLE_SHARED },
		[VERDICT_MIXED] = { "MIXED SHARING",
				    "Some CPUs share bytes, and other data suffers from lying beside them.",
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

static size_t lines_of_findings(const struct findings *findings)
{
	size_t count = 0;

	for (size_t i = 0; i < findings->finding_count; i++)
		count += findings->list[i].line_count;
	return count;
}

const char *words_overview(struct arena *arena, const struct findings *findings)
{
	size_t lines = lines_of_findings(findings);
	const char *found = lines ? words_count(arena, findings->finding_count, "finding") :
			    findings->doubts ? "Inconclusive: no finding" :
					       "No contended cache lines";

	if (lines > findings->finding_count)
		found = arena_printf(arena, "%s on %zu cache lines", found, lines);
	return arena_printf(
		arena, "%s in %s from %s", found,
		words_count(arena, counts_get(&findings->summary, COUNTER_SAMPLES), "sample"),
		source_traits[findings->source].title);
}

const char *words_other_lines(struct arena *arena, const struct findings *findings)
{
	size_t others = findings->line_count - lines_of_findings(findings);

	if (!others || findings->list_count > findings->finding_count)
		return NULL;
	return arena_printf(
		arena,
		"%s with snoops but no finding: too few of them, no second CPU or no write. --view lines lists all.",
		words_count(arena, others, "line"));
}

const char *words_when(struct arena *arena, const struct findings *findings,
		       const struct line_summary *total)
{
	double run_ns = findings->duration_ns;
	SCOPED(buffer) text = { 0 };

	if (!total->finding || !findings->duration_ns)
		return NULL;
	struct run_span span = findings_span(findings, total);

	if (span.until_ns - span.from_ns >= nearly_all * run_ns)
		buffer_printf(&text, "throughout the run of %s", words_duration(arena, run_ns));
	else
		buffer_printf(&text, "from %s to %s in a run of %s",
			      span.from_ns ? words_duration(arena, span.from_ns) : "the start",
			      words_duration(arena, span.until_ns), words_duration(arena, run_ns));
	if (total->contended < nearly_all * total->samples)
		buffer_printf(
			&text,
			". The data has %s of the samples, but only %s of those came while another CPU was using it",
			words_share(arena, total->share),
			words_share(arena, (double)total->contended / total->samples));
	return arena_printf(arena, "%s.", buffer_text(&text));
}

const char *words_which_line(struct arena *arena, const struct findings *findings, size_t line)
{
	const struct finding *finding = findings_of_line(findings, line);

	if (!finding || finding->line_count == 1)
		return NULL;
	return arena_printf(arena, "On %zu cache lines. This is %s, with %s of the samples:",
			    finding->line_count,
			    line == finding->lines[0] ? "the busiest" : "one of them",
			    words_share(arena, findings->lines[line].contended_share));
}

const char *words_parties(struct arena *arena, const struct line_summary *line)
{
	const char *threads = words_count(arena, line->thread_count, "thread");

	if (!line->cpu_count)
		return threads;
	return arena_printf(arena, "%s on %s", threads, words_count(arena, line->cpu_count, "CPU"));
}

static bool bytes_change_threads(const struct line_detail *detail)
{
	for (size_t i = 0; i < detail->access_count; i++)
		if (detail->accesses[i].writes && detail->accesses[i].thread_count > 1)
			return true;
	return false;
}

const char *words_trust(struct arena *arena, const struct findings *findings, size_t line,
			const struct line_detail *detail)
{
	const struct finding *finding = findings_of_line(findings, line);
	const struct line_summary *total = findings_total(findings, line);
	SCOPED(buffer) text = { 0 };
	bool assumed = false;

	buffer_add_text(&text, words_count(arena, total->samples, "sample"));
	if (finding && finding->line_count > 1)
		buffer_printf(&text, " on %zu lines, such as", finding->line_count);
	else
		buffer_add_text(&text, " on line");
	buffer_printf(&text, " 0x%" PRIx64, findings->lines[line].address);
	add_support(&text, total);
	if (total->verdict == VERDICT_FALSE_SHARING && !total->is_untimed &&
	    bytes_change_threads(detail))
		buffer_add_text(&text,
				". Several threads write the same bytes, but seldom at once");
	if (total->is_untimed && total->verdict != VERDICT_UNCLEAR)
		buffer_add_text(
			&text,
			". Too few are close in time, so the verdict goes by who used which "
			"bytes in the whole run; data that only changes hands looks truly shared");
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

struct code_words words_code(struct arena *arena, const struct line_access *access)
{
	const struct own_frame *own = &access->own;

	if (!own->is_caller && !own->srcline)
		return (struct code_words){ own->symbol ? own->symbol :
							  words_function(arena, access),
					    access->srcline };
	return (struct code_words){
		own->symbol ? own->symbol :
			      arena_printf(arena, "%s+0x%" PRIx64, own->module, own->module_offset),
		own->srcline,
		own->is_caller ? (access->symbol ? access->symbol : access->module) : NULL,
	};
}
