// SPDX-License-Identifier: GPL-2.0-only
#include "util/analysis/mem/fields.h"

#include <strings.h>

#include "util/base/scoped.h"
#include "util/base/suggest.h"

void mem_fields_add(struct mem_fields *fields, struct mem_field field)
{
	ARRAY_FOR_EACH(listed, &fields->list)
		if (listed->key == field.key && listed->measure == field.measure)
			return;
	ARRAY_PUSH(&fields->list, field);
}

static void add_keys(struct mem_fields *fields, bool own)
{
	for (const struct mem_key *key = mem_keys; key->name; key++)
		if (key->own == own)
			ARRAY_PUSH(&fields->list, (struct mem_field){ .key = key });
}

static void add_measures(struct mem_fields *fields, bool own)
{
	for (const struct mem_measure *measure = mem_measures; measure->name; measure++)
		if (measure->own == own)
			ARRAY_PUSH(&fields->list, (struct mem_field){ .measure = measure });
}

/* Our own names come last, so that no prefix means something else than in perf. */
static void list_candidates(struct mem_fields *all, enum field_preference preference)
{
	for (int own = 0; own < 2; own++) {
		(preference == PREFER_KEYS ? add_keys : add_measures)(all, own);
		(preference == PREFER_KEYS ? add_measures : add_keys)(all, own);
	}
}

static const struct mem_field *find(const struct mem_fields *all, const char *word)
{
	const struct mem_field *first = NULL;

	ARRAY_FOR_EACH(field, &all->list) {
		bool own = field->key ? field->key->own : field->measure->own;

		if (own && !strcasecmp(word, mem_field_name(*field)))
			return field;
		if (!first && !strncasecmp(word, mem_field_name(*field), strlen(word)))
			first = field;
	}
	return first;
}

static const char *why_refused(const struct mem_field *field)
{
	return field->key ? field->key->why_refused : field->measure->why_refused;
}

static bool reject(const struct mem_fields *all, const char *word, struct error *err)
{
	struct suggestion suggestion = { word };
	SCOPED(buffer) names = { 0 };

	ARRAY_FOR_EACH(field, &all->list) {
		if (why_refused(field) || find(all, mem_field_name(*field)) != field)
			continue;
		suggestion_offer(&suggestion, mem_field_name(*field));
		buffer_printf(&names, " %s", mem_field_name(*field));
	}
	error_usage(err, "unknown key '%s'", word);
	error_remedy(err, "there are:%s", buffer_text(&names));
	return suggestion_remedy(&suggestion, "", err);
}

bool mem_fields_parse(struct mem_fields *fields, const char *text, enum field_preference preference,
		      struct error *err)
{
	SCOPED(mem_fields) all = { 0 };
	SCOPED_FREE char *copy = xstrdup(text);
	char *rest = copy;

	list_candidates(&all, preference);
	for (const char *word; (word = strsep(&rest, ", \t\n{}"));) {
		if (!*word)
			continue;
		const struct mem_field *field = find(&all, word);

		if (!field)
			return reject(&all, word, err);
		if (why_refused(field))
			return error_usage(err, "memprof does not have perf's key '%s': %s",
					   mem_field_name(*field), why_refused(field));
		mem_fields_add(fields, *field);
	}
	return true;
}

void mem_fields_fini(struct mem_fields *fields)
{
	ARRAY_FREE(&fields->list);
}
