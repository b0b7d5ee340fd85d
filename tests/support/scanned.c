// SPDX-License-Identifier: GPL-2.0-only
#include "tests/support/scanned.h"

#include "arch/arch.h"
#include "tests/support/unit.h"

static bool keep(void *context, unsigned worker UNUSED, const struct mem_sample *samples,
		 size_t count, struct error *err UNUSED)
{
	struct scanned *scanned = context;

	for (size_t i = 0; i < count; i++)
		ARRAY_PUSH(&scanned->samples, samples[i]);
	return true;
}

void scanned_read(struct scanned *scanned, struct scenario *scenario)
{
	struct recording_options options = {
		.file.path = scenario_path(scenario),
		.midr = scanned->midr,
		.jobs = scanned->jobs ? scanned->jobs : 2,
		.decoders = arch_aux_decoders,
	};
	struct error err;

	ARRAY_RESERVE(&scanned->samples, 1);
	if (!itrace_parse(&options.itrace, scanned->itrace ? scanned->itrace : "M", &err) ||
	    !recording_open(&scanned->recording, &options, &scanned->notes, &err) ||
	    !scan_ordered(&scanned->recording,
			  &(struct scan){ .consume = keep, .context = scanned }, &err))
		fail_msg("%s", err.text);
}

bool scanned_warns(const struct scanned *scanned, const char *words)
{
	ARRAY_FOR_EACH(note, &scanned->notes.list)
		if (note->level == NOTE_WARNING && strstr(note->text, words))
			return true;
	return false;
}

void scanned_fini(struct scanned *scanned)
{
	ARRAY_FREE(&scanned->samples);
	recording_fini(&scanned->recording);
	notes_fini(&scanned->notes);
}
