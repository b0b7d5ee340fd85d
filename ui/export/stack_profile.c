// SPDX-License-Identifier: GPL-2.0-only
#include "ui/export/stack_profile.h"

#include "ui/format/escape.h"
#include "util/base/scoped.h"

/* Walks a caller tree for one sample. */
struct path_walk {
	struct stack_profile *profile;
	struct stack_sample whole;
	ARRAY(struct stack_frame) frames;
	uint64_t samples_done, ticks_done, weight_done;
};

static const char *keep_text(struct stack_profile *profile, const char *text)
{
	SCOPED(buffer) escaped = { 0 };

	if (!text)
		return NULL;
	escape_terminal(&escaped, text);
	return intern_text(&profile->texts, buffer_text(&escaped));
}

static void push_frame(struct path_walk *walk, struct stack_frame raw)
{
	struct stack_profile *profile = walk->profile;

	ARRAY_PUSH(&walk->frames,
		   (struct stack_frame){
			   keep_text(profile, raw.function ? raw.function : "[unknown]"),
			   keep_text(profile, raw.srcline), keep_text(profile, raw.module),
			   keep_text(profile, raw.build_id) });
}

/* Rounds the running sum, so that the parts add up to the whole weight. */
static void add_path(struct path_walk *walk, uint64_t samples, uint64_t ticks)
{
	struct stack_sample part = walk->whole;

	part.samples = MIN(samples, walk->whole.samples - walk->samples_done);
	if (!part.samples)
		return;
	part.ticks = MIN(ticks, walk->whole.ticks - walk->ticks_done);
	walk->samples_done += part.samples;
	walk->ticks_done += part.ticks;
	part.weight = (__extension__(unsigned __int128) walk->whole.weight * walk->ticks_done /
		       walk->whole.ticks) -
		      walk->weight_done;
	walk->weight_done += part.weight;
	part.frames = arena_copy(&walk->profile->texts.arena, walk->frames.items,
				 walk->frames.count, sizeof(*part.frames));
	part.frame_count = walk->frames.count;
	ARRAY_PUSH(&walk->profile->samples, part);
}

static void add_callers(struct path_walk *walk, const struct caller *callee)
{
	for (size_t i = 0; i < callee->caller_count; i++) {
		const struct caller *caller = &callee->callers[i];
		uint64_t samples = caller->samples + walk->samples_done,
			 ticks = caller->ticks + walk->ticks_done;

		push_frame(walk, (struct stack_frame){ caller->symbol, caller->srcline });
		add_callers(walk, caller);
		add_path(walk, samples - MIN(samples, walk->samples_done),
			 ticks - MIN(ticks, walk->ticks_done));
		walk->frames.count--;
	}
}

void stack_profile_add(struct stack_profile *profile, const struct stack_sample *own,
		       const struct caller *callers)
{
	struct stack_label *labels =
		ARENA_NEW(&profile->texts.arena, struct stack_label, own->label_count);
	struct path_walk walk = { profile, *own };

	walk.whole.labels = labels;
	walk.whole.label_count = 0;
	for (const struct stack_label *raw = own->labels; raw < own->labels + own->label_count;
	     raw++)
		if (raw->text)
			labels[walk.whole.label_count++] =
				(struct stack_label){ keep_text(profile, raw->key),
						      keep_text(profile, raw->text), raw->place };
	for (size_t i = 0; i < own->frame_count; i++)
		push_frame(&walk, own->frames[i]);
	/* A root without a name joins several functions, such as the addresses of a stripped one.
	 */
	for (size_t i = 0; callers && !callers->symbol && i < callers->caller_count; i++)
		add_callers(&walk, &callers->callers[i]);
	if (callers && callers->symbol)
		add_callers(&walk, callers);
	add_path(&walk, own->samples, own->ticks);
	ARRAY_FREE(&walk.frames);
}

void stack_profile_fini(struct stack_profile *profile)
{
	ARRAY_FREE(&profile->samples);
	intern_fini(&profile->texts);
}
