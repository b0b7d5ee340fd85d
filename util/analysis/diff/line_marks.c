// SPDX-License-Identifier: GPL-2.0-only
#include "util/analysis/diff/line_marks.h"

#include "util/analysis/advice/conflicts.h"
#include "util/base/hash.h"
#include "util/base/scoped.h"

/* An access with less than this part of the busiest one's samples may be missed by another run. */
static const double least_part = 0.05;

/* Leaves out array indices, and the suffixes of a compiler's clones such as ".constprop.0". */
static uint64_t mix_name(uint64_t state, const char *name, const char *stops)
{
	bool in_index = false;

	for (; name && *name && !strchr(stops, *name); name++) {
		in_index &= *name != ']';
		if (!in_index)
			state = hash_mix(state, (unsigned char)*name);
		in_index |= *name == '[';
	}
	return hash_mix(state, 1);
}

static uint64_t mix_function(uint64_t state, const char *function)
{
	return mix_name(state, function, function && *function != '(' ? ".(" : "");
}

static uint64_t mark_code(const struct line_access *access)
{
	if (access->symbol)
		return mix_function(0, access->symbol);
	if (access->module && access->module_offset)
		return hash_mix(0, access->module_offset);
	return hash_mix(0, access->ip);
}

static uint64_t mark_data(const struct line_access *access, const struct line_object *object)
{
	uint64_t state = mix_name(0, access->data, "");

	if (object && object->name)
		return mix_name(state, object->name, "");
	if (object && object->alloc_function)
		state = mix_function(state, object->alloc_function);
	else if (object)
		state = mix_name(state, object->alloc_site, ":+");
	if (object)
		state = mix_name(state, object->type, "");
	return object && object->alloc_site && access->data ? state :
							      hash_mix(state, mark_code(access));
}

static unsigned knowledge_of(const struct line_access *access, const struct line_object *object)
{
	return (access->symbol ? KNOWS_FUNCTION : 0) | (access->data ? KNOWS_MEMBER : 0) |
	       (object && (object->name || object->alloc_site) ? KNOWS_OBJECT : 0);
}

static double heaviest_access(const struct line_detail *detail)
{
	double heaviest = 0;

	for (size_t i = 0; i < detail->access_count; i++)
		heaviest = MAX(heaviest, access_weight(&detail->accesses[i]));
	return heaviest;
}

static struct line_mark mark_of(const struct line_access *access, const struct line_object *object,
				enum verdict sharing)
{
	return (struct line_mark){ {
		[MARK_DATA] = hash_mix(mark_data(access, object), sharing),
		[MARK_CODE] = hash_mix(mark_code(access), sharing),
		[MARK_BYTES] = hash_mix(mix_name(access->offset, access->module, ""), sharing),
	} };
}

struct line_marks line_marks_of(const struct findings *findings, size_t line, struct arena *arena)
{
	enum verdict verdict = findings->lines[line].verdict;
	SCOPED_ARRAY ARRAY(struct line_mark) list = { 0 };
	SCOPED(arena) scratch = { 0 };
	struct line_detail detail = { 0 };
	struct line_marks marks = { 0 };

	findings->queries->detail(findings->context, line, &scratch, &detail);
	double least = least_part * heaviest_access(&detail);

	for (size_t i = 0; i < detail.access_count; i++) {
		const struct line_access *access = &detail.accesses[i];
		const struct line_object *object = access_place(&detail, i)->object;

		if (access_weight(access) < least)
			continue;
		marks.known |= knowledge_of(access, object);
		marks.build = MAX(marks.build, mix_name(0, access->build_id, ""));
		if (verdict != VERDICT_TRUE_SHARING)
			ARRAY_PUSH(&list, mark_of(access, object, VERDICT_FALSE_SHARING));
		if (verdict != VERDICT_FALSE_SHARING)
			ARRAY_PUSH(&list, mark_of(access, object, VERDICT_TRUE_SHARING));
	}
	marks.items = arena_copy(arena, list.items, list.count, sizeof(*list.items));
	marks.count = list.count;
	return marks;
}
