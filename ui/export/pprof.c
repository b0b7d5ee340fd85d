// SPDX-License-Identifier: GPL-2.0-only
#include "ui/export/pprof.h"

#include <pprof.pb-c.h>
#include <zlib.h>

#include "ui/format/escape.h"
#include "util/base/scoped.h"

enum {
	GZIP_WINDOW_BITS = 15 + 16,
	ZLIB_MEMORY_LEVEL = 8,
};

/* Texts are interned, so their addresses tell things apart. */
struct pprof_entry {
	struct pprof_key {
		const void *words[4];
	} key;
	bool listed;
};

/* The distinct items of one of the format's lists. An item's id is its position, plus 1. */
struct pprof_list {
	struct hash_table index;
	ARRAY(void *) items;
};

struct pprof_builder {
	struct intern texts;
	struct pprof_list strings, mappings, functions, locations;
};

/* The id of @key. Sets *@is_new if the caller must append its item. */
static uint64_t find_id(struct pprof_list *list, struct pprof_key key, bool *is_new)
{
	struct pprof_entry *entry = HASH_INSERT(&list->index, struct pprof_entry, &key);

	*is_new = !entry->listed;
	entry->listed = true;
	return entry - HASH_ENTRIES(&list->index, struct pprof_entry) + 1;
}

static void pprof_builder_fini(struct pprof_builder *builder)
{
	struct pprof_list *lists[] = { &builder->strings, &builder->mappings, &builder->functions,
				       &builder->locations };

	for (size_t i = 0; i < COUNT_OF(lists); i++) {
		hash_table_fini(&lists[i]->index);
		ARRAY_FREE(&lists[i]->items);
	}
	intern_fini(&builder->texts);
}

#define KEEP(builder, ...) \
	arena_copy(&(builder)->texts.arena, &(__VA_ARGS__), 1, sizeof(__VA_ARGS__))
#define NEW_LIST(builder, type, count) ARENA_NEW(&(builder)->texts.arena, type, count)

static int64_t string_of(struct pprof_builder *builder, const char *text)
{
	bool is_new;

	text = intern_text(&builder->texts, text ? text : "");
	uint64_t id = find_id(&builder->strings, (struct pprof_key){ { text } }, &is_new);

	if (is_new)
		ARRAY_PUSH(&builder->strings.items, (void *)text);
	return id - 1;
}

static uint64_t mapping_of(struct pprof_builder *builder, const struct stack_frame *frame)
{
	Pprof__Mapping mapping = PPROF__MAPPING__INIT;
	bool is_new;

	mapping.id = find_id(&builder->mappings,
			     (struct pprof_key){ { frame->module, frame->build_id } }, &is_new);
	if (!is_new)
		return mapping.id;
	mapping.path = string_of(builder, frame->module);
	mapping.build_id = string_of(builder, frame->build_id);
	mapping.has_functions = mapping.has_files = mapping.has_lines = mapping.has_inlines = true;
	ARRAY_PUSH(&builder->mappings.items, KEEP(builder, mapping));
	return mapping.id;
}

static uint64_t function_of(struct pprof_builder *builder, const char *name, const char *file)
{
	Pprof__Function function = PPROF__FUNCTION__INIT;
	bool is_new;

	file = intern_text(&builder->texts, file);
	function.id = find_id(&builder->functions, (struct pprof_key){ { name, file } }, &is_new);
	if (!is_new)
		return function.id;
	function.name = string_of(builder, name);
	function.file = string_of(builder, file);
	ARRAY_PUSH(&builder->functions.items, KEEP(builder, function));
	return function.id;
}

static Pprof__Line *line_of(struct pprof_builder *builder, const struct stack_frame *frame)
{
	const char *colon = frame->srcline ? strrchr(frame->srcline, ':') : NULL;
	SCOPED_FREE char *file = colon ? xstrndup(frame->srcline, colon - frame->srcline) : NULL;
	Pprof__Line line = PPROF__LINE__INIT;

	line.function = function_of(builder, frame->function, file ? file : "");
	line.number = colon ? strtoll(colon + 1, NULL, 10) : 0;
	return KEEP(builder, line);
}

static uint64_t location_of(struct pprof_builder *builder, const struct stack_frame *frame)
{
	const struct pprof_key key = { { frame->function, frame->srcline, frame->module,
					 frame->build_id } };
	Pprof__Location location = PPROF__LOCATION__INIT;
	bool is_new;

	location.id = find_id(&builder->locations, key, &is_new);
	if (!is_new)
		return location.id;
	location.mapping = mapping_of(builder, frame);
	location.n_lines = 1;
	location.lines = NEW_LIST(builder, Pprof__Line *, 1);
	location.lines[0] = line_of(builder, frame);
	ARRAY_PUSH(&builder->locations.items, KEEP(builder, location));
	return location.id;
}

static Pprof__Sample *sample_of(struct pprof_builder *builder, const struct stack_sample *stack,
				size_t measure_count)
{
	const int64_t values[] = { stack->samples, stack->weight };
	Pprof__Sample sample = PPROF__SAMPLE__INIT;

	sample.n_values = measure_count;
	sample.values = KEEP(builder, values);
	sample.locations = NEW_LIST(builder, uint64_t, stack->frame_count);
	for (size_t i = 0; i < stack->frame_count; i++)
		sample.locations[sample.n_locations++] = location_of(builder, &stack->frames[i]);
	sample.labels = NEW_LIST(builder, Pprof__Label *, stack->label_count);
	for (size_t i = 0; i < stack->label_count; i++) {
		Pprof__Label label = PPROF__LABEL__INIT;

		label.key = string_of(builder, stack->labels[i].key);
		label.text = string_of(builder, stack->labels[i].text);
		sample.labels[sample.n_labels++] = KEEP(builder, label);
	}
	return KEEP(builder, sample);
}

/* The last one is the default. */
static void add_measure(struct pprof_builder *builder, Pprof__Profile *message, const char *name,
			const char *unit)
{
	Pprof__Measure measure = PPROF__MEASURE__INIT;

	message->default_measure = measure.name = string_of(builder, name);
	measure.unit = string_of(builder, unit);
	message->measures[message->n_measures++] = KEEP(builder, measure);
}

static void add_comments(struct pprof_builder *builder, Pprof__Profile *message,
			 const struct notes *notes)
{
	message->comments = NEW_LIST(builder, int64_t, notes->list.count);
	ARRAY_FOR_EACH(note, &notes->list) {
		SCOPED(buffer) text = { 0 };

		escape_terminal(&text, note->text);
		message->comments[message->n_comments++] = string_of(builder, buffer_text(&text));
	}
}

/* Where protobuf-c puts the message, a field at a time. */
struct gzip_sink {
	ProtobufCBuffer base;
	z_stream stream;
	FILE *out;
};

static void compress_to_file(struct gzip_sink *sink, const uint8_t *bytes, size_t size, int flush)
{
	uint8_t room[4096];

	sink->stream.next_in = (uint8_t *)bytes;
	sink->stream.avail_in = size;
	do {
		sink->stream.next_out = room;
		sink->stream.avail_out = sizeof(room);
		deflate(&sink->stream, flush);
		fwrite(room, 1, sizeof(room) - sink->stream.avail_out, sink->out);
	} while (!sink->stream.avail_out);
}

static void append(ProtobufCBuffer *base, size_t size, const uint8_t *bytes)
{
	compress_to_file((struct gzip_sink *)base, bytes, size, Z_NO_FLUSH);
}

static void write_message(FILE *out, const Pprof__Profile *message)
{
	struct gzip_sink sink = { { append }, .out = out };

	/* With these arguments it can only run out of memory. */
	if (deflateInit2(&sink.stream, Z_DEFAULT_COMPRESSION, Z_DEFLATED, GZIP_WINDOW_BITS,
			 ZLIB_MEMORY_LEVEL, Z_DEFAULT_STRATEGY) != Z_OK)
		alloc_checked(NULL);
	pprof__profile__pack_to_buffer(message, &sink.base);
	compress_to_file(&sink, NULL, 0, Z_FINISH);
	deflateEnd(&sink.stream);
}

void pprof_write(FILE *out, const struct stack_profile *profile)
{
	SCOPED(pprof_builder) builder = { 0 };
	Pprof__Profile message = PPROF__PROFILE__INIT;

	string_of(&builder, "");
	message.duration_ns = profile->duration_ns;
	message.measures = NEW_LIST(&builder, Pprof__Measure *, 2);
	add_measure(&builder, &message, "samples", "count");
	if (profile->weight_name)
		add_measure(&builder, &message, profile->weight_name, profile->weight_unit);
	message.samples = NEW_LIST(&builder, Pprof__Sample *, profile->samples.count);
	ARRAY_FOR_EACH(stack, &profile->samples)
		message.samples[message.n_samples++] =
			sample_of(&builder, stack, message.n_measures);
	add_comments(&builder, &message, profile->notes);
	message.n_mappings = builder.mappings.items.count;
	message.mappings = (Pprof__Mapping **)builder.mappings.items.items;
	message.n_functions = builder.functions.items.count;
	message.functions = (Pprof__Function **)builder.functions.items.items;
	message.n_locations = builder.locations.items.count;
	message.locations = (Pprof__Location **)builder.locations.items.items;
	message.n_strings = builder.strings.items.count;
	message.strings = (char **)builder.strings.items.items;
	write_message(out, &message);
}
