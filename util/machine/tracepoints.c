// SPDX-License-Identifier: GPL-2.0-only
#include "util/machine/tracepoints.h"

#include <inttypes.h>

#include "util/base/scoped.h"
#include "util/machine/tracepoint_format.h"

struct tracepoint {
	struct tep_event *event; /* NULL if the format is damaged */
	const char *name;
};

/* Formats are parsed on first use: a file may describe thousands. */
struct format_entry {
	uint64_t key; /* the tracepoint's id */
	const struct tracing_format *format;
	struct tracepoint *parsed;
};

struct tracepoints {
	struct buffer body;
	struct tracing_data data;
	struct hash_table formats;
	struct tep_handle *library;
	bool from_kernel;
	tracepoint_resolver *resolve;
	void *resolver_context;
	struct arena arena;
	struct notes *notes;
};

static char *copy_text(struct cursor text)
{
	return text.left ? xstrndup((const char *)text.next, text.left) : xstrdup("");
}

static void index_format(struct tracepoints *tracepoints, const struct tracing_format *format)
{
	static const char label[] = "\nID:";
	SCOPED_FREE char *text = copy_text(format->text);
	const char *line = strstr(text, label);

	if (!line)
		return;
	uint64_t id = strtoull(line + strlen(label), NULL, 10);

	HASH_INSERT(&tracepoints->formats, struct format_entry, &id)->format = format;
}

static void register_strings(struct tracepoints *tracepoints)
{
	SCOPED_FREE char *text = copy_text(tracepoints->data.strings);
	char *rest = text, *end;

	for (char *line; (line = strsep(&rest, "\n"));) {
		uint64_t addr = strtoull(line, &end, 16);

		/* The library looks three characters back from the closing quote. */
		if (!strncmp(end, " : \"", 4) && strlen(end + 4) > 2)
			tep_register_print_string(tracepoints->library, end + 3, addr);
	}
}

static void load(struct tracepoints *tracepoints)
{
	struct tep_handle *library = alloc_checked(tep_alloc());

	tracepoints->library = library;
	if (tracepoints->body.size && !tracing_data_parse(&tracepoints->data, &tracepoints->body))
		notes_warn(tracepoints->notes, "The formats of the tracepoints are damaged.");
	tep_set_loglevel(TEP_LOG_NONE);
	tep_set_flag(library, TEP_NSEC_OUTPUT);
	tep_set_local_bigendian(library, tep_is_bigendian());
	tep_set_file_bigendian(library, tracepoints->data.big_endian);
	tep_set_long_size(library, tracepoints->data.long_size == 4 ? 4 : 8);
	register_strings(tracepoints);
	ARRAY_FOR_EACH(format, &tracepoints->data.formats)
		index_format(tracepoints, format);
}

struct tracepoints *tracepoints_new(const struct perfdata *file, struct notes *notes)
{
	struct tracepoints *tracepoints = xcalloc(1, sizeof(*tracepoints));
	struct error err;

	tracepoints->notes = notes;
	if (!perfdata_read_feature(file, FEATURE_TRACING_DATA, &tracepoints->body, &err)) {
		notes_warn(notes, "The formats of the tracepoints are unreadable: %s.", err.text);
		buffer_fini(&tracepoints->body);
	}
	load(tracepoints);
	return tracepoints;
}

struct tracepoints *tracepoints_new_live(const struct buffer *body, struct notes *notes)
{
	struct tracepoints *tracepoints = xcalloc(1, sizeof(*tracepoints));

	tracepoints->notes = notes;
	tracepoints->from_kernel = true;
	buffer_add(&tracepoints->body, body->bytes, body->size);
	load(tracepoints);
	return tracepoints;
}

void tracepoints_free(struct tracepoints *tracepoints)
{
	if (!tracepoints)
		return;
	tep_free(tracepoints->library);
	hash_table_fini(&tracepoints->formats);
	tracing_data_fini(&tracepoints->data);
	buffer_fini(&tracepoints->body);
	arena_fini(&tracepoints->arena);
	free(tracepoints);
}

static struct tracepoint *parse(struct tracepoints *tracepoints,
				const struct tracing_format *format)
{
	struct tracepoint *parsed = ARENA_NEW(&tracepoints->arena, struct tracepoint, 1);

	if (format && tracepoints->from_kernel)
		parsed->event = tracepoint_format_parse(tracepoints->library, format);
	else if (format)
		parsed->event = tracepoint_format_parse_untrusted(tracepoints->library, format);
	if (parsed->event)
		parsed->name = arena_printf(&tracepoints->arena, "%s:%s", parsed->event->system,
					    parsed->event->name);
	return parsed;
}

const struct tracepoint *tracepoints_find(struct tracepoints *tracepoints,
					  const struct event *event)
{
	uint64_t id = event->attr.config;

	if (event->attr.type != PERF_TYPE_TRACEPOINT)
		return NULL;
	struct format_entry *entry = HASH_INSERT(&tracepoints->formats, struct format_entry, &id);

	if (!entry->parsed) {
		entry->parsed = parse(tracepoints, entry->format);
		if (!entry->parsed->event)
			notes_warn(tracepoints->notes,
				   "The format of tracepoint %" PRIu64 " (%s) is %s.", id,
				   event->name, entry->format ? "damaged" : "missing");
	}
	return entry->parsed->event ? entry->parsed : NULL;
}

const char *tracepoint_name(const struct tracepoint *tracepoint)
{
	return tracepoint->name;
}

bool tracepoint_field_find(const struct tracepoint *tracepoint, const char *name,
			   struct tracepoint_field *field)
{
	const struct tep_format_field *found = tep_find_any_field(tracepoint->event, name);

	if (!found || found->flags & TEP_FIELD_IS_ARRAY || found->size > 8 ||
	    __builtin_popcount(found->size) != 1)
		return false;
	*field = (struct tracepoint_field){ found->offset, found->size,
					    found->flags & TEP_FIELD_IS_SIGNED };
	return true;
}

bool tracepoint_field_read(const struct tracepoint_field *field, struct cursor raw, uint64_t *value)
{
	cursor_bytes(&raw, field->offset);
	*value = field->size == 8 ? cursor_u64(&raw) :
		 field->size == 4 ? cursor_u32(&raw) :
		 field->size == 2 ? cursor_u16(&raw) :
				    cursor_u8(&raw);
	if (field->is_signed) {
		uint64_t sign = UINT64_C(1) << (8 * field->size - 1);

		*value = (*value ^ sign) - sign;
	}
	return !raw.overran;
}

static char *resolve_for_library(void *context, unsigned long long *addr, char **module)
{
	const struct tracepoints *tracepoints = context;
	uint64_t start = *addr;
	const char *name = tracepoints->resolve(tracepoints->resolver_context, &start);

	*addr = start;
	*module = NULL;
	return (char *)name;
}

void tracepoints_set_resolver(struct tracepoints *tracepoints, tracepoint_resolver *resolve,
			      void *context)
{
	tracepoints->resolve = resolve;
	tracepoints->resolver_context = context;
	tep_set_function_resolver(tracepoints->library, resolve_for_library, tracepoints);
}

void tracepoint_print(const struct tracepoint *tracepoint, struct cursor raw, struct buffer *out)
{
	tracepoint_format_print(tracepoint->event, raw, out);
}
