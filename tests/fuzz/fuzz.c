// SPDX-License-Identifier: GPL-2.0-only
#include "tests/fuzz/fuzz.h"

#include <sys/mman.h>

#include "arch/arch.h"
#include "tests/support/scenario.h"
#include "util/base/file.h"
#include "util/sample/aux_dumper.h"
#include "util/sample/recording.h"

const struct input *fuzz_file(const uint8_t *bytes, size_t size)
{
	static struct input file;

	if (!file.name) {
		file.fd = memfd_create("fuzz", MFD_CLOEXEC);
		file.name = xasprintf("/proc/self/fd/%d", file.fd);
	}
	if (ftruncate(file.fd, size) || lseek(file.fd, 0, SEEK_SET) ||
	    !file_write_all(file.fd, bytes, size))
		abort();
	file.size = size;
	return &file;
}

static const struct recording *open_once(const char *(*write_recording)(void))
{
	static struct recording recording;
	static struct notes notes;
	struct recording_options options = { .jobs = 1, .decoders = arch_aux_decoders };
	struct error err;

	if (recording.trace)
		return &recording;
	options.file.path = write_recording();
	if (!itrace_parse(&options.itrace, "fmtbaMoi3igl4e", &err) ||
	    !recording_open(&recording, &options, &notes, &err) || !recording.trace)
		abort();
	unlink(options.file.path);
	return &recording;
}

static uint64_t mix_sample(uint64_t digest, const struct mem_sample *sample)
{
	const uint64_t words[] = {
		digest,		  sample->time_ns, sample->ip,	  sample->addr,
		sample->data_src, sample->tid,	   sample->event, sample->weight
	};

	return hash_words(words, sizeof(words));
}

static uint64_t decode_run(const struct recording *recording, const struct input *file,
			   struct aux_run run)
{
	SCOPED_FREE void *state = xcalloc(1, recording->decoder->state_size + 1);
	static struct aux_reader
		reader; /* keeps its window, which is slow to allocate under ASan */
	struct mem_sample samples[AUX_BATCH_MIN];
	struct aux_counts counts = { 0 };
	SCOPED(arena) contexts = { 0 };
	uint64_t digest = 0;

	aux_reader_start(&reader, file, &run);
	reader.wants_callers = true;
	reader.contexts = &contexts;
	for (size_t count; (count = recording->decoder->decode(recording->trace, state, &reader,
							       samples, AUX_BATCH_MIN, &counts));) {
		assert(count <= AUX_BATCH_MIN);
		for (size_t i = 0; i < count; i++) {
			assert(samples[i].event < recording->events.list.count ||
			       samples[i].event == EVENT_TRACE_GAP);
			digest = mix_sample(digest, &samples[i]);
		}
	}
	if (recording->decoder->release)
		recording->decoder->release(state);
	return hash_mix(digest, counts.damaged);
}

static void dump(uint32_t kind, struct cursor in)
{
	const struct aux_dumper *const *dumper = arch_aux_dumpers;

	while ((*dumper)->kind != kind)
		dumper++;
	SCOPED_FREE void *state = xcalloc(1, (*dumper)->state_size + 1);
	SCOPED(buffer) text = { 0 };

	for (uint64_t offset = 0; in.left; text.size = 0) {
		size_t length = (*dumper)->describe(state, in, offset, &text);

		assert(length && length <= in.left && text.size);
		cursor_bytes(&in, length);
		offset += length;
	}
}

void fuzz_aux(const char *(*write_recording)(void), const uint8_t *bytes, size_t size)
{
	const struct recording *recording = open_once(write_recording);
	const struct input *file = fuzz_file(bytes, size);
	uint64_t cut = hash_bytes(bytes, size) % (size + 1);
	const struct aux_chunk whole = { { 0, size }, .tid = SCENARIO_PID };
	const struct aux_chunk parts[] = { { { 0, cut }, .tid = SCENARIO_PID },
					   { { cut, size - cut }, cut, .tid = SCENARIO_PID } };
	bool after_gap = size & 1;

	assert(decode_run(recording, file, (struct aux_run){ &whole, 1, after_gap }) ==
	       decode_run(recording, file, (struct aux_run){ parts, 2, after_gap }));
	recording->decoder->can_cut(cursor_of_little_endian(bytes, MIN(cut, 64)),
				    cursor_of_little_endian(bytes + cut, MIN(size - cut, 64)));
	dump(recording->decoder->kind, cursor_of_little_endian(bytes, size));
}
