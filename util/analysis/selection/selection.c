// SPDX-License-Identifier: GPL-2.0-only
#include "util/analysis/selection/selection.h"

#include <inttypes.h>
#include <stdio.h>

#include "util/base/intern.h"
#include "util/base/scoped.h"
#include "util/base/suggest.h"

enum {
	COMM_LENGTH = 15, /* the kernel cuts a command's name to this */
	SUGGESTIONS_MAX = 8, /* each compares its word with every name */
};

struct wanted_name {
	struct {
		const char *name; /* interned */
	} key;
	bool matched;
};

struct matcher {
	struct intern names;
	struct hash_table wanted; /* of struct wanted_name */
	struct hash_table offered; /* the same, for the names that samples have */
};

static void matcher_init(struct matcher *matcher, const struct word_list *list, size_t max_letters)
{
	ARRAY_FOR_EACH(word, &list->words) {
		SCOPED_FREE char *cut = xstrndup(*word, max_letters);
		const char *name = intern_text(&matcher->names, cut);

		HASH_INSERT(&matcher->wanted, struct wanted_name, &name);
	}
}

static void matcher_fini(struct matcher *matcher)
{
	intern_fini(&matcher->names);
	hash_table_fini(&matcher->wanted);
	hash_table_fini(&matcher->offered);
}

static bool matches(struct matcher *matcher, const char *text)
{
	const char *name = intern_text(&matcher->names, text);
	struct wanted_name *wanted = HASH_FIND(&matcher->wanted, struct wanted_name, &name);

	HASH_INSERT(&matcher->offered, struct wanted_name, &name);
	if (wanted)
		wanted->matched = true;
	return wanted;
}

static const char *nearest_offer(const struct matcher *matcher, const char *name)
{
	struct suggestion suggestion = { name };

	HASH_FOR_EACH(offer, &matcher->offered, struct wanted_name) {
		struct suggestion alone = { name };

		/* Ties go by the text, as the order of the offers depends on the workers. */
		suggestion_offer(&alone, offer->key.name);
		if (alone.best && (!suggestion.best || alone.distance < suggestion.distance ||
				   (alone.distance == suggestion.distance &&
				    strcmp(alone.best, suggestion.best) < 0)))
			suggestion = alone;
	}
	return suggestion.best;
}

static void warn_of_unmatched(const struct matcher *matcher, const char *noun, struct notes *notes)
{
	size_t unmatched = 0;

	HASH_FOR_EACH(wanted, &matcher->wanted, struct wanted_name) {
		if (wanted->matched || ++unmatched > SUGGESTIONS_MAX)
			continue;
		const char *near = nearest_offer(matcher, wanted->key.name);

		if (near)
			notes_warn(notes, "No sample is from the %s '%s'. Did you mean '%s'?", noun,
				   wanted->key.name, near);
		else
			notes_warn(notes, "No sample is from the %s '%s'.", noun, wanted->key.name);
	}
	if (unmatched > SUGGESTIONS_MAX)
		notes_warn(notes, "No sample is from %zu more of the %ss listed.",
			   unmatched - SUGGESTIONS_MAX, noun);
}

static void accept_comms(struct selection *selection, const struct hash_table *seen,
			 struct notes *notes)
{
	SCOPED(matcher) matcher = { 0 };

	matcher_init(&matcher, &selection->comms, COMM_LENGTH);
	HASH_FOR_EACH(entry, seen, struct survey_entry) {
		const char *comm = entry->key.pointer;
		SCOPED_FREE char *cut = xstrndup(comm ? comm : "", COMM_LENGTH);

		if (matches(&matcher, cut))
			HASH_INSERT(&selection->accepted[SURVEY_COMM], struct survey_entry,
				    &entry->key);
	}
	warn_of_unmatched(&matcher, "command", notes);
}

static void accept_dsos(struct selection *selection, const struct hash_table *seen,
			struct symbols *symbols, struct notes *notes)
{
	SCOPED(matcher) matcher = { 0 };

	matcher_init(&matcher, &selection->dsos, SIZE_MAX);
	HASH_FOR_EACH(entry, seen, struct survey_entry) {
		const struct mapping *code = entry->key.pointer;
		bool by_path = code && matches(&matcher, code->backing->path);

		if (matches(&matcher, symbols_module(symbols, code)) || by_path)
			HASH_INSERT(&selection->accepted[SURVEY_MAPPING], struct survey_entry,
				    &entry->key);
	}
	warn_of_unmatched(&matcher, "object", notes);
}

static bool address_matches(struct matcher *matcher, uint64_t addr)
{
	char text[sizeof("0x") + 16];

	snprintf(text, sizeof(text), "%#" PRIx64, addr);
	return matches(matcher, text);
}

static bool place_matches(struct matcher *matcher, uint64_t ip, const struct symbol *symbol)
{
	bool by_ip = address_matches(matcher, ip);
	bool by_start = symbol->name && address_matches(matcher, ip - symbol->offset);

	return (symbol->name && matches(matcher, symbol->name)) || by_ip || by_start;
}

static void accept_places(struct selection *selection, const struct hash_table *seen,
			  struct symbols *symbols, struct notes *notes)
{
	SCOPED(matcher) matcher = { 0 };
	const char *part = selection->symbol_part;

	matcher_init(&matcher, &selection->symbols, SIZE_MAX);
	HASH_FOR_EACH(entry, seen, struct survey_entry) {
		struct symbol symbol;

		if (!symbols_find(symbols, entry->key.pointer, entry->key.number, &symbol))
			symbol.name = NULL;
		if ((!matcher.wanted.count ||
		     place_matches(&matcher, entry->key.number, &symbol)) &&
		    (!part || (symbol.name && strstr(symbol.name, part))))
			HASH_INSERT(&selection->accepted[SURVEY_PLACE], struct survey_entry,
				    &entry->key);
	}
	warn_of_unmatched(&matcher, "symbol", notes);
}

/* Fills selection.accepted for these three topics, and warns of each name that matches nothing. */
static void accept_names(struct selection *selection, const struct sample_survey *survey,
			 struct symbols *symbols, struct notes *notes)
{
	accept_comms(selection, &survey->seen[SURVEY_COMM], notes);
	accept_dsos(selection, &survey->seen[SURVEY_MAPPING], symbols, notes);
	accept_places(selection, &survey->seen[SURVEY_PLACE], symbols, notes);
}

static size_t keep_times(const struct time_ranges *times, struct mem_sample *samples, size_t count)
{
	size_t kept = 0;

	for (size_t i = 0; i < count; i++)
		if (time_ranges_hold(times, samples[i].time_ns))
			samples[kept++] = samples[i];
	return kept;
}

static size_t keep_accepted(const struct hash_table *accepted, enum survey_topic topic,
			    struct mem_sample *samples, size_t count)
{
	size_t kept = 0;

	for (size_t i = 0; i < count; i++) {
		struct survey_value value = survey_value_of(&samples[i], topic);

		if (HASH_FIND(accepted, struct survey_entry, &value))
			samples[kept++] = samples[i];
	}
	return kept;
}

static size_t keep(const struct selection *selection, unsigned topics, struct mem_sample *samples,
		   size_t count)
{
	if (selection->times.list.count)
		count = keep_times(&selection->times, samples, count);
	for (enum survey_topic topic = 0; topic < SURVEY_TOPICS; topic++)
		if ((selection->topics & topics) >> topic & 1)
			count = keep_accepted(&selection->accepted[topic], topic, samples, count);
	return count;
}

static size_t keep_selected(void *context, unsigned worker UNUSED, struct mem_sample *samples,
			    size_t count)
{
	return keep(context, ~0U, samples, count);
}

static size_t keep_window(void *context, unsigned worker UNUSED, struct mem_sample *samples,
			  size_t count)
{
	return keep(context, 1 << SURVEY_CPU, samples, count);
}

static unsigned narrowed_topics(const struct selection *selection)
{
	return !!selection->pids.ids.count << SURVEY_PID |
	       !!selection->tids.ids.count << SURVEY_TID |
	       !!selection->cpus.ids.count << SURVEY_CPU |
	       !!selection->comms.words.count << SURVEY_COMM |
	       !!selection->dsos.words.count << SURVEY_MAPPING |
	       (selection->symbols.words.count || selection->symbol_part) << SURVEY_PLACE;
}

static void accept_ids(struct hash_table *accepted, const struct id_set *wanted,
		       const struct hash_table *seen, const char *noun, struct notes *notes)
{
	SCOPED(id_set) absent = { 0 };
	SCOPED(buffer) list = { 0 };

	ARRAY_FOR_EACH(id, &wanted->ids) {
		struct survey_value value = { *id };

		if (HASH_FIND(seen, struct survey_entry, &value))
			HASH_INSERT(accepted, struct survey_entry, &value);
		else
			id_set_add(&absent, *id);
	}
	id_list_format(&list, absent.ids.items, absent.ids.count);
	if (list.size)
		notes_warn(notes, "No sample is from %s %s.", noun, buffer_text(&list));
}

static bool anchor_times(struct time_ranges *times, const struct sample_survey *survey,
			 struct notes *notes, struct error *err)
{
	if (!survey->timed)
		return error_set(err, "--time cannot be used: no sample has a time");
	time_ranges_anchor(times, survey->first_ns, survey->last_ns);
	ARRAY_FOR_EACH(range, &times->list)
		if (range->first_ns > survey->last_ns || range->last_ns < survey->first_ns)
			notes_warn(notes,
				   "A range of --time lies outside the samples, which run from "
				   "%.6f to %.6f seconds.",
				   survey->first_ns / 1e9, survey->last_ns / 1e9);
	return true;
}

bool selection_apply(struct selection *selection, struct recording *recording,
		     struct symbols *symbols, struct error *err)
{
	SCOPED(sample_survey) survey = { 0 };
	struct hash_table *accepted = selection->accepted;
	struct notes *notes = recording->notes;

	selection->topics = narrowed_topics(selection);
	if (!selection->topics && !selection->times.list.count)
		return true;
	if (!sample_survey_take(&survey, recording, selection->topics, err))
		return false;
	if (selection->times.list.count && !anchor_times(&selection->times, &survey, notes, err))
		return false;
	accept_ids(&accepted[SURVEY_PID], &selection->pids, &survey.seen[SURVEY_PID], "process",
		   notes);
	accept_ids(&accepted[SURVEY_TID], &selection->tids, &survey.seen[SURVEY_TID], "thread",
		   notes);
	accept_ids(&accepted[SURVEY_CPU], &selection->cpus, &survey.seen[SURVEY_CPU], "CPU", notes);
	accept_names(selection, &survey, symbols, notes);
	recording->filter = (struct sample_filter){ keep_selected, selection };
	return true;
}

bool selection_window(struct selection *selection, struct sample_filter *filter)
{
	*filter = (struct sample_filter){ keep_window, selection };
	return selection->topics & ~(1 << SURVEY_CPU);
}

void selection_fini(struct selection *selection)
{
	id_set_fini(&selection->pids);
	id_set_fini(&selection->tids);
	id_set_fini(&selection->cpus);
	word_list_fini(&selection->comms);
	word_list_fini(&selection->dsos);
	word_list_fini(&selection->symbols);
	time_ranges_fini(&selection->times);
	for (enum survey_topic topic = 0; topic < SURVEY_TOPICS; topic++)
		hash_table_fini(&selection->accepted[topic]);
}
