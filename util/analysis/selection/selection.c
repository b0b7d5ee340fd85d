// SPDX-License-Identifier: GPL-2.0-only
#include "util/analysis/selection/selection.h"

#include "util/analysis/selection/selection_names.h"
#include "util/base/scoped.h"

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
	selection_accept_names(selection, &survey, symbols, notes);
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
