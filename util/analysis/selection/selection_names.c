// SPDX-License-Identifier: GPL-2.0-only
#include "util/analysis/selection/selection_names.h"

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

static void matcher_init(struct matcher *matcher, const struct word_list *list, size_t most_letters)
{
	ARRAY_FOR_EACH(word, &list->words) {
		SCOPED_FREE char *cut = xstrndup(*word, most_letters);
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

void selection_accept_names(struct selection *selection, const struct sample_survey *survey,
			    struct symbols *symbols, struct notes *notes)
{
	accept_comms(selection, &survey->seen[SURVEY_COMM], notes);
	accept_dsos(selection, &survey->seen[SURVEY_MAPPING], symbols, notes);
	accept_places(selection, &survey->seen[SURVEY_PLACE], symbols, notes);
}
