// SPDX-License-Identifier: GPL-2.0-only
#include "util/sample/part_reader.h"

size_t recording_part_count(const struct recording *recording)
{
	return recording->index.sample_runs.count + recording->aux_runs.list.count;
}

static const struct aux_run *aux_run_of(const struct recording *recording, size_t part)
{
	size_t plain_parts = recording->index.sample_runs.count;

	return part < plain_parts ? NULL : &recording->aux_runs.list.items[part - plain_parts];
}

uint64_t recording_part_offset(const struct recording *recording, size_t part)
{
	const struct aux_run *run = aux_run_of(recording, part);

	return run ? run->chunks->payload.offset : recording->index.sample_runs.items[part].offset;
}

void part_reader_end(struct part_reader *reader)
{
	if (reader->is_aux && reader->recording->decoder->release)
		reader->recording->decoder->release(reader->aux_state);
	reader->is_aux = false;
}

static void start_aux(struct part_reader *reader, const struct aux_run *run)
{
	size_t state_size = reader->recording->decoder->state_size;

	if (!reader->aux_state)
		reader->aux_state = xmalloc(state_size);
	memset(reader->aux_state, 0, state_size);
	aux_reader_start(&reader->aux, &reader->recording->file.records, run);
	reader->aux.sieve = reader->parser->sieve;
	reader->aux.wants_callers = reader->wants_callers;
	reader->aux.surveys = reader->surveys;
	reader->aux.contexts = &reader->contexts;
}

bool part_reader_start(struct part_reader *reader, size_t part, struct error *err)
{
	const struct recording *recording = reader->recording;
	const struct aux_run *run = aux_run_of(recording, part);

	part_reader_end(reader);
	reader->is_aux = run;
	if (run) {
		start_aux(reader, run);
		return true;
	}
	struct span span = recording->index.sample_runs.items[part];

	reader->bytes.size = 0;
	reader->records = cursor_of(buffer_extend(&reader->bytes, span.size), span.size,
				    recording->file.swapped);
	return input_read(&recording->file.records, span.offset, reader->bytes.bytes, span.size,
			  err);
}

bool part_reader_next(struct part_reader *reader, struct mem_sample *samples, size_t *count,
		      struct error *err)
{
	const struct recording *recording = reader->recording;

	if (!reader->is_aux) {
		*count = sample_parser_run(reader->parser, &reader->records, samples, SAMPLE_BATCH);
		return true;
	}
	*count = recording->decoder->decode(recording->trace, reader->aux_state, &reader->aux,
					    samples, SAMPLE_BATCH, &reader->aux_counts);
	if (reader->aux.failed)
		*err = reader->aux.err;
	return !reader->aux.failed;
}

void part_reader_fini(struct part_reader *reader)
{
	part_reader_end(reader);
	arena_fini(&reader->contexts);
	buffer_fini(&reader->bytes);
	aux_reader_fini(&reader->aux);
	free(reader->aux_state);
	reader->aux_state = NULL;
}
