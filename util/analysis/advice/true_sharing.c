// SPDX-License-Identifier: GPL-2.0-only
#include "util/analysis/advice/true_sharing.h"

#include <ctype.h>

#include "util/analysis/naming/line_access.h"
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

static bool overlap(const struct line_access *a, const struct line_access *b)
{
	return a->offset < b->offset + MAX(b->size, 1) && b->offset < a->offset + MAX(a->size, 1);
}

/* Writes that were seldom seen, such as the first, do not count: another run may miss them. */
static bool has_one_writer(const struct line_detail *detail, const struct line_access *word)
{
	const struct line_access *end = detail->accesses + detail->access_count;
	const struct thread_use *writer = NULL;
	double heaviest = 0;

	for (const struct line_access *access = detail->accesses; access < end; access++)
		if (access->writes && overlap(access, word))
			heaviest = MAX(heaviest, access_weight(access));
	for (const struct line_access *access = detail->accesses; access < end; access++) {
		if (!overlap(access, word) || access_weight(access) < heaviest / 20)
			continue;
		for (size_t i = 0; i < access->thread_count; i++) {
			if (!access->threads[i].writes)
				continue;
			if (writer && writer->tid != access->threads[i].tid)
				return false;
			writer = &access->threads[i];
		}
	}
	return writer;
}

/* The accesses to one thing that the user declared, over all elements and lines. */
struct shared_word {
	const char *name; /* "buckets[].lock"; empty if there is none */
	double weight;
	const struct line_detail *detail;
	const struct line_access *busiest;
};

/* The name of what an access uses, short of a library's insides; or NULL. */
static const char *declared_name(const struct line_detail *detail, size_t access)
{
	const struct access_place *place = access_place(detail, access);
	const char *name = detail->accesses[access].data;

	/* Data that only a pointer's type names, such as "long[3]", is nothing to look for. */
	if (place->object &&
	    (place->object->is_library ||
	     (!place->object->name && place->type && !type_is_record(type_innermost(place->type)))))
		return NULL;
	for (size_t i = place->step_count; i--;) {
		const struct path_step *step = &place->steps[i];

		if (step->member && !step->parent->is_library)
			break;
		if (step->member && step->member->name)
			name = i || (place->object && place->object->name) ? step->parent_name :
									     NULL;
	}
	const char *template_end = name ? strrchr(name, '>') : NULL;

	return template_end && template_end[1] == '.' ? template_end + 2 : name;
}

static const char *without_indices(const char *name, struct arena *arena)
{
	char *copy = arena_strdup(arena, name ? name : ""), *to = copy;

	for (const char *from = copy; *from;) {
		*to++ = *from++;
		if (to[-1] == '[' || to[-1] == '(')
			from += strspn(from, "-0123456789");
	}
	*to = 0;
	return copy;
}

/* Words that are used together weigh about the same, so among the heavy ones the name decides. */
static struct shared_word choose_word(const struct advised_line *lines, size_t count,
				      struct arena *arena)
{
	SCOPED_ARRAY ARRAY(struct shared_word) words = { 0 };
	struct shared_word chosen = { 0 };
	double heaviest = 0;

	for (const struct advised_line *line = lines; line < lines + count; line++) {
		for (size_t i = 0; i < line->detail->access_count; i++) {
			const struct line_access *access = &line->detail->accesses[i];
			size_t at = 0;

			if (!access->truly_shared)
				continue;
			const char *name = without_indices(declared_name(line->detail, i), arena);

			while (at < words.count && strcmp(words.items[at].name, name) != 0)
				at++;
			if (at == words.count)
				ARRAY_PUSH(&words, (struct shared_word){ name });
			struct shared_word *word = &words.items[at];

			if (!word->busiest || access_weight(access) > access_weight(word->busiest))
				*word = (struct shared_word){ name, word->weight, line->detail,
							      access };
			word->weight += access_weight(access);
			heaviest = MAX(heaviest, word->weight);
		}
	}
	ARRAY_FOR_EACH(word, &words)
		if (word->weight >= heaviest / 3 &&
		    (!chosen.name || !*chosen.name ||
		     (*word->name && strcmp(word->name, chosen.name) < 0)))
			chosen = *word;
	return chosen;
}

static const char *remedy_for_sharing(const struct line_detail *detail,
				      const struct line_access *word)
{
	static const char *const counts[] = { "refcount",    "refcnt", "ref_count", "use_count",
					      "_Sp_counted", "Arc<",   "strong",    NULL };
	static const char *const locks[] = { "mutex", "lock", "spinlock", "rwlock", NULL };
	static const char *const barriers[] = { "barrier", "arrived", "arrivals", "rendezvous",
						NULL };

	/* Threads count themselves in on one word of a barrier, and wait on another. */
	for (size_t i = 0; i < detail->access_count; i++)
		if (detail->accesses[i].truly_shared && detail->accesses[i].writes &&
		    looks_like(detail, &detail->accesses[i], barriers) &&
		    !has_one_writer(detail, word))
			return "It looks like a barrier: let the threads meet less often, by doing more "
			       "between two meetings.";
	if (has_one_writer(detail, word))
		return "One thread writes it: write less often and only when the value changes, or "
		       "let the readers keep a copy.";
	if (looks_like(detail, word, counts))
		return "It looks like a reference count: pass the object by reference, so that hot "
		       "paths do not copy its handle.";
	if (looks_like(detail, word, locks))
		return "It looks like a lock: take it less often, by doing more each time, or split "
		       "it so that threads mostly take different ones.";
	return "Let each thread work on a copy of its own and combine the copies at the end, or "
	       "update it in batches.";
}

void true_sharing_advise(struct buffer *out, const struct advised_line *lines, size_t count)
{
	SCOPED(arena) arena = { 0 };
	struct shared_word word = choose_word(lines, count, &arena);

	buffer_printf(out, "%s %s, which no change of layout can help. %s",
		      out->size ? " That leaves" : "the threads all use",
		      word.name && *word.name ? word.name : "the same bytes",
		      word.busiest ? remedy_for_sharing(word.detail, word.busiest) :
				     "Write to them less often.");
}
