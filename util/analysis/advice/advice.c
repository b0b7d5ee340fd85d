// SPDX-License-Identifier: GPL-2.0-only
#include "util/analysis/advice/advice.h"

#include <ctype.h>

#include "util/analysis/advice/advice_layout.h"
#include "util/base/scoped.h"

/* After a letter, only a change of case starts one: bigLock, GIOLock. */
static bool starts_word(const char *at)
{
	unsigned char before = at[-1], first = at[0], second = at[1];

	return !isalpha(before) || (isupper(first) && (islower(before) || islower(second)));
}

/* Whether @text has @word, other than as the end of a longer one such as "block". */
static bool mentions(const char *text, const char *word)
{
	for (const char *at = text; at && (at = strcasestr(at, word)); at++)
		if (at == text || starts_word(at))
			return true;
	return false;
}

static const char *member_type(const struct line_detail *detail, const struct line_access *access)
{
	for (size_t i = 0; i < detail->data.member_count; i++) {
		const struct line_member *member = &detail->data.members[i];

		if (access->offset - member->offset < member->size)
			return member->type;
	}
	return NULL;
}

/* Goes by the names of the data, of its type and of the code. */
static bool looks_like(const struct line_detail *detail, const struct line_access *access,
		       const char *const *words)
{
	const char *last_part = access->data ? strrchr(access->data, '.') : NULL;
	const char *data = last_part ? last_part + 1 : access->data;

	for (; *words; words++)
		if (mentions(data, *words) || mentions(member_type(detail, access), *words) ||
		    mentions(access->inlined ? access->inlined : access->symbol, *words))
			return true;
	return false;
}

static bool has_one_writer(const struct line_detail *detail, const struct line_access *word)
{
	const struct thread_use *writer = NULL;

	for (size_t i = 0; i < detail->access_count; i++) {
		const struct line_access *access = &detail->accesses[i];

		for (size_t t = 0; accesses_overlap(access, word) && t < access->thread_count;
		     t++) {
			if (!access->threads[t].writes)
				continue;
			if (writer && writer->tid != access->threads[t].tid)
				return false;
			writer = &access->threads[t];
		}
	}
	return writer;
}

static const struct line_access *busiest_shared(const struct line_detail *detail)
{
	const struct line_access *busiest = NULL;

	for (size_t i = 0; i < detail->access_count; i++) {
		const struct line_access *access = &detail->accesses[i];

		if (access->truly_shared &&
		    (!busiest || access_weight(access) > access_weight(busiest)))
			busiest = access;
	}
	return busiest;
}

static const char *remedy_for_sharing(const struct line_detail *detail,
				      const struct line_access *word)
{
	static const char *const counts[] = { "refcount",    "refcnt", "ref_count", "use_count",
					      "_Sp_counted", "Arc<",   "strong",    NULL };
	static const char *const locks[] = { "mutex", "lock", "spinlock", "rwlock", NULL };

	if (looks_like(detail, word, counts))
		return "It looks like a reference count: pass the object by reference, so that hot "
		       "paths do not copy its handle.";
	if (looks_like(detail, word, locks))
		return "It looks like a lock: take it less often, by doing more each time, or split "
		       "it so that threads mostly take different ones.";
	if (has_one_writer(detail, word))
		return "One thread writes it: write less often and only when the value changes, or "
		       "let the readers keep a copy.";
	return "Let each thread work on a copy of its own and combine the copies at the end, or "
	       "update it in batches.";
}

static void advise_on_sharing(struct buffer *out, const struct line_detail *detail)
{
	const struct line_access *word = busiest_shared(detail);

	buffer_add_text(out, out->size ? " That leaves " : "the threads all use ");
	if (word)
		access_describe(out, word);
	else
		buffer_add_text(out, "the same bytes");
	buffer_printf(out, ", which no change of layout can help. %s",
		      word ? remedy_for_sharing(detail, word) : "Write to them less often.");
}

const char *advice_for(const struct finding *finding, const struct line_detail *detail,
		       uint32_t line_size, struct arena *arena)
{
	SCOPED(buffer) out = { 0 };
	struct layout_advice layout = { &out, detail, line_size, finding->address >> 63 };

	if (finding->verdict == VERDICT_NONE)
		return NULL;
	if (finding->verdict == VERDICT_UNCLEAR)
		return "find the other user of this line first: record for longer, with both loads "
		       "and stores, and with -a if it may be another process.";
	if (finding->verdict != VERDICT_TRUE_SHARING)
		advise_on_layout(&layout);
	if (finding->verdict != VERDICT_FALSE_SHARING)
		advise_on_sharing(&out, detail);
	return arena_strdup(arena, buffer_text(&out));
}
