// SPDX-License-Identifier: GPL-2.0-only
#include <assert.h>
#include <fcntl.h>
#include <stdio.h>

#include "tests/support/scenario_parts.h"
#include "util/perfdata/write/encode_side_band.h"

enum {
	PENDING_BYTES = 64 * 1024,
	DEFAULT_CHUNK_BYTES = 256 * 1024,
};

void scenario_insist(bool done, const struct error *err)
{
	if (done)
		return;
	fprintf(stderr, "cannot write the scenario: %s\n", err->text);
	abort();
}

char *scenario_temporary_file(void)
{
	const char *folder = getenv("TMPDIR");
	char *path = xasprintf("%s/scenario-XXXXXX", folder && *folder ? folder : "/tmp");
	SCOPED_CLOSE int fd = mkstemp(path);

	scenario_insist(fd >= 0, &(struct error){ .text = "no temporary file" });
	return path;
}

static void open_writer(struct scenario *s, const char *path)
{
	struct error err;

	s->writer = writer_new(&(struct writer_options){ path, s->zstd_level }, &s->events, &err);
	scenario_insist(s->writer, &err);
}

/* The writer keeps its own copy of standard output, so the file need be that only for a moment. */
static void open_writer_in_pipe_form(struct scenario *s)
{
	SCOPED_CLOSE int saved = dup(STDOUT_FILENO);
	SCOPED_CLOSE int fd = open(s->path, O_WRONLY | O_CREAT | O_TRUNC, 0600);

	scenario_insist(dup2(fd, STDOUT_FILENO) >= 0, &(struct error){ .text = "no such path" });
	open_writer(s, "-");
	dup2(saved, STDOUT_FILENO);
}

static void start(struct scenario *s)
{
	scenario_add_source_events(s);
	if (!s->path)
		s->path = s->temporary_path = scenario_temporary_file();
	if (s->pipe_form)
		open_writer_in_pipe_form(s);
	else
		open_writer(s, s->path);
	s->streams = xcalloc(s->cpus, sizeof(*s->streams));
	scenario_describe_machine(s);
}

struct writer *scenario_writer(struct scenario *s)
{
	struct error err;

	assert(!s->finished);
	if (!s->writer)
		start(s);
	if (s->pending.size)
		scenario_insist(
			writer_add_records(s->writer, s->pending.bytes, s->pending.size, &err),
			&err);
	s->pending.size = 0;
	return s->writer;
}

struct buffer *scenario_output(struct scenario *s)
{
	if (!s->writer || s->finished || s->pending.size >= PENDING_BYTES)
		scenario_writer(s);
	return &s->pending;
}

static void write_chunk(struct scenario *s, int32_t cpu, size_t size)
{
	struct scenario_stream *stream = &s->streams[cpu];
	struct aux_piece piece = { .stream_offset = stream->offset,
				   .stream = cpu,
				   .tid = s->spe.per_thread ? stream->tid : -1,
				   .cpu = s->spe.per_thread ? -1 : cpu,
				   .bytes = { stream->bytes.bytes },
				   .sizes = { size } };
	struct error err;

	if (!size)
		return;
	scenario_insist(writer_add_aux(scenario_writer(s), &piece, &err), &err);
	stream->offset += size;
	stream->bytes.size -= size;
	memmove(stream->bytes.bytes, stream->bytes.bytes + size, stream->bytes.size);
}

static void write_stream(struct scenario *s, int32_t cpu)
{
	size_t chunk_bytes = s->spe.chunk_bytes ? s->spe.chunk_bytes : DEFAULT_CHUNK_BYTES;

	while (s->streams[cpu].bytes.size)
		write_chunk(s, cpu, MIN(s->streams[cpu].bytes.size, chunk_bytes));
}

struct buffer *scenario_stream_output(struct scenario *s, int32_t cpu, int32_t tid)
{
	size_t chunk_bytes = s->spe.chunk_bytes ? s->spe.chunk_bytes : DEFAULT_CHUNK_BYTES;

	scenario_output(s);
	assert((unsigned)cpu < s->cpus);
	while (s->streams[cpu].bytes.size >= chunk_bytes)
		write_chunk(s, cpu, chunk_bytes);
	s->streams[cpu].tid = tid;
	return &s->streams[cpu].bytes;
}

void scenario_add_aux(struct scenario *s, struct scenario_aux aux)
{
	struct buffer *out = scenario_stream_output(s, aux.cpu, aux.tid ? aux.tid : SCENARIO_PID);

	write_stream(s, aux.cpu);
	buffer_add(out, aux.bytes, aux.size);
	write_chunk(s, aux.cpu, aux.size);
}

static void write_streams(struct scenario *s)
{
	scenario_output(s);
	for (unsigned cpu = 0; cpu < s->cpus; cpu++)
		write_stream(s, cpu);
}

void scenario_round(struct scenario *s)
{
	write_streams(s);
	encode_finished_round(scenario_output(s));
}

const char *scenario_path(struct scenario *s)
{
	struct error err;

	if (s->finished)
		return s->path;
	write_streams(s);
	scenario_insist(writer_finish(scenario_writer(s), &err), &err);
	s->finished = true;
	return s->path;
}

void scenario_fini(struct scenario *s)
{
	for (unsigned cpu = 0; s->streams && cpu < s->cpus; cpu++)
		buffer_fini(&s->streams[cpu].bytes);
	free(s->streams);
	writer_free(s->writer);
	events_fini(&s->events);
	buffer_fini(&s->pending);
	if (s->temporary_path)
		unlink(s->temporary_path);
	free(s->temporary_path);
}
