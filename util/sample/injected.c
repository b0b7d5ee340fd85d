// SPDX-License-Identifier: GPL-2.0-only
#include "util/sample/injected.h"

#include "util/base/scoped.h"
#include "util/perfdata/extensions/extension.h"

enum {
	WARNINGS_MAX = 64
};

/* One about the command line says nothing of the samples. */
static bool concerns_samples(const struct note *note)
{
	return note->level == NOTE_WARNING && note->text[0] != '-';
}

void injected_describe(const struct recording *recording, struct buffer *body)
{
	buffer_add_u32(body, recording->source);
	buffer_add_u32(body, recording->first_made_up_event);
	buffer_add_u64(body, recording->repeating_events);
	ARRAY_FOR_EACH(note, &recording->notes->list)
		if (concerns_samples(note))
			buffer_add(body, note->text, strlen(note->text) + 1);
}

void injected_restore(struct recording *recording)
{
	SCOPED(buffer) body = { 0 };

	if (!extension_read(&recording->file, EXTENSION_INJECTED, INJECTED_VERSION, &body,
			    recording->notes))
		return;
	struct cursor in = perfdata_cursor(&recording->file, &body);
	uint32_t source = cursor_u32(&in), first_made_up_event = cursor_u32(&in);
	uint64_t repeating_events = cursor_u64(&in);

	if (in.overran || source >= SOURCE_COUNT)
		return;
	recording->source = source;
	recording->first_made_up_event = first_made_up_event;
	recording->repeating_events = repeating_events;
	for (int i = 0; i < WARNINGS_MAX; i++) {
		const char *warning = cursor_string(&in);

		if (*warning)
			notes_warn(recording->notes, "%s", warning);
	}
}
