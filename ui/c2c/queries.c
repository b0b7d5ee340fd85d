// SPDX-License-Identifier: GPL-2.0-only
#include "ui/c2c/queries.h"

#include <string.h>

const struct line_summary *findings_total(const struct findings *findings, size_t line)
{
	const struct finding *finding = findings_of_line(findings, line);

	return finding ? finding->total : &findings->lines[line];
}

static uint64_t time_in_run(const struct findings *findings, uint64_t time_ns)
{
	return MIN(time_ns - MIN(time_ns, findings->first_ns), findings->duration_ns);
}

struct run_span findings_span(const struct findings *findings, const struct line_summary *summary)
{
	return (struct run_span){ time_in_run(findings, summary->from_ns),
				  time_in_run(findings, summary->until_ns) };
}

double summary_share(const struct line_summary *summary)
{
	return summary->finding ? summary->contended_share : summary->share;
}

struct latency_summary findings_latency(const struct findings *findings, size_t line)
{
	if (!findings->has_latency)
		return (struct latency_summary){ 0 };
	return findings->queries->latency(findings->context, line);
}

const struct caller *findings_callers(const struct findings *findings, size_t line, size_t access,
				      struct arena *arena)
{
	if (!findings->has_call_chains)
		return NULL;
	return findings->queries->callers(findings->context, line, access, arena);
}

static bool holds(const struct line_object *object, int64_t offset)
{
	return !object->size ||
	       (offset >= object->offset && (uint64_t)offset - object->offset < object->size);
}

const struct line_object *access_object(const struct line_access *access,
					const struct line_detail *detail)
{
	static const struct line_object unknown;

	for (size_t i = 0; i < detail->data.object_count; i++)
		if (holds(&detail->data.objects[i], access->offset))
			return &detail->data.objects[i];
	return &unknown;
}

bool object_is_used(const struct line_object *object, const struct line_detail *detail)
{
	for (size_t i = 0; i < detail->access_count; i++)
		if (holds(object, detail->accesses[i].offset))
			return true;
	return false;
}

static bool same_text(const char *a, const char *b)
{
	return a && b ? !strcmp(a, b) : a == b;
}

bool accesses_share_statement(const struct line_access *a, const struct line_access *b)
{
	if (a->own.is_caller != b->own.is_caller)
		return false;
	if (a->own.srcline || b->own.srcline)
		return same_text(a->own.symbol, b->own.symbol) &&
		       same_text(a->own.srcline, b->own.srcline);
	if (a->own.is_caller)
		return same_text(a->own.module, b->own.module) &&
		       a->own.module_offset == b->own.module_offset;
	return (a->symbol || a->srcline) && same_text(a->symbol, b->symbol) &&
	       same_text(a->srcline, b->srcline);
}

bool history_has_times(const struct contention_history *history)
{
	return history && history->last_ns > history->first_ns;
}

const char *size_origin_word(enum size_origin origin)
{
	static const char *const words[] = {
		[SIZE_FROM_SAMPLE] = "sample",
		[SIZE_FROM_INSTRUCTION] = "instruction",
		[SIZE_FROM_MEMBER] = "member",
		[SIZE_ASSUMED] = "assumed",
	};

	return words[origin];
}
