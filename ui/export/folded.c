// SPDX-License-Identifier: GPL-2.0-only
#include "ui/export/folded.h"

#include <inttypes.h>

#include "util/base/buffer.h"
#include "util/base/scoped.h"

struct folded_stack {
	const char *text; /* interned */
	uint64_t ticks;
};

/* The format has no escapes, and names such as Rust's [u8; 4] have its separator. */
static void add_name(struct buffer *text, const char *name)
{
	if (text->size)
		buffer_add_u8(text, ';');
	for (; *name; name++)
		buffer_add_u8(text, *name == ';' ? ',' : *name);
}

static void add_labels(struct buffer *text, const struct stack_sample *sample,
		       enum label_place place)
{
	for (size_t i = 0; i < sample->label_count; i++)
		if (sample->labels[i].place == place)
			add_name(text, sample->labels[i].text);
}

static int compare_stacks(const void *left, const void *right)
{
	const struct folded_stack *a = left, *b = right;

	return strcmp(a->text, b->text);
}

void folded_write(FILE *out, const struct stack_profile *profile)
{
	SCOPED_ARRAY ARRAY(struct folded_stack) stacks = { 0 };
	SCOPED(intern) texts = { 0 };
	SCOPED(buffer) text = { 0 };
	uint64_t sum = 0;

	ARRAY_FOR_EACH(sample, &profile->samples) {
		text.size = 0;
		add_labels(&text, sample, LABEL_OUTERMOST);
		for (size_t i = sample->frame_count; i--;)
			add_name(&text, sample->frames[i].function);
		add_labels(&text, sample, LABEL_INNERMOST);
		ARRAY_PUSH(&stacks, (struct folded_stack){ intern_text(&texts, buffer_text(&text)),
							   sample->ticks });
	}
	ARRAY_SORT(&stacks, compare_stacks);
	ARRAY_FOR_EACH(stack, &stacks) {
		sum += stack->ticks;
		if (stack != ARRAY_LAST(&stacks) && stack[1].text == stack->text)
			continue;
		fprintf(out, "%s %" PRIu64 "\n", stack->text, sum);
		sum = 0;
	}
}
