// SPDX-License-Identifier: GPL-2.0-only
#include "util/machine/tracepoint_format.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/prctl.h>
#include <sys/wait.h>

#include "util/base/scoped.h"
#include "util/perfdata/record.h"

enum {
	TRIAL_SECONDS = 10,
	RAW_PADDING = 64, /* ends a string that lacks its NUL */
};

/* The child writes a byte for each step that it survives. */
enum trial_result {
	TRIAL_FAILED,
	TRIAL_PARSED,
	TRIAL_PRINTED,
};

struct tep_event *tracepoint_format_parse(struct tep_handle *library,
					  const struct tracing_format *format)
{
	struct tep_event *event = NULL;

	/* An event whose print format is not understood is kept, and prints as name=value. */
	tep_parse_format(library, &event, (const char *)format->text.next, format->text.left,
			 format->system);
	return event && event->format.common_fields && tep_find_event(library, event->id) ? event :
											    NULL;
}

static bool field_fits(const struct tep_format_field *field, struct cursor raw)
{
	uint64_t raw_size = raw.left;

	cursor_bytes(&raw, (unsigned)field->offset);
	struct cursor value = cursor_take(&raw, 1, (unsigned)field->size);

	if (raw.overran || !(field->flags & TEP_FIELD_IS_DYNAMIC))
		return !raw.overran;
	uint32_t place = cursor_u32(&value);
	uint64_t base = field->flags & TEP_FIELD_IS_RELATIVE ? field->offset + field->size : 0;

	return base + (place & 0xffff) + (place >> 16) <= raw_size;
}

static bool fields_fit(const struct tep_format_field *field, struct cursor raw)
{
	while (field && field_fits(field, raw))
		field = field->next;
	return !field;
}

static void print_checked(struct tep_event *event, struct cursor raw, struct buffer *out)
{
	SCOPED_FREE void *padded = xcalloc(1, raw.left + RAW_PADDING);
	struct tep_record record = { .data = memcpy(padded, raw.next, raw.left), .size = raw.left };
	struct trace_seq text;

	trace_seq_init(&text);
	/* The library picks the format by the id in the data, so only that one has been checked. */
	if (tep_find_event_by_record(event->tep, &record) == event)
		tep_print_event(event->tep, &text, &record, "%s", TEP_PRINT_INFO);
	else
		tep_record_print_fields(&text, &record, event);
	buffer_add(out, text.buffer, text.len);
	trace_seq_destroy(&text);
}

void tracepoint_format_print(struct tep_event *event, struct cursor raw, struct buffer *out)
{
	if (raw.left && fields_fit(event->format.common_fields, raw) &&
	    fields_fit(event->format.fields, raw))
		print_checked(event, raw, out);
	else
		buffer_add_text(out, "[the sample is shorter than its format]");
}

static void print_zeros(struct tep_event *event)
{
	SCOPED(buffer) raw = { 0 };
	SCOPED(buffer) text = { 0 };
	bool swapped = tep_is_file_bigendian(event->tep) != tep_is_bigendian();

	buffer_add_u16(&raw, swapped ? __builtin_bswap16(event->id) : event->id);
	buffer_add_zeros(&raw, RECORD_MAX_SIZE);
	tracepoint_format_print(event, cursor_of(raw.bytes, raw.size, swapped), &text);
}

static _Noreturn void run_trial(struct tep_handle *library, const struct tracing_format *format,
				int report)
{
	prctl(PR_SET_DUMPABLE, 0);
	close(STDOUT_FILENO);
	close(STDERR_FILENO);
	alarm(TRIAL_SECONDS);
	struct tep_event *event = tracepoint_format_parse(library, format);

	if (!event || write(report, "", 1) != 1)
		_exit(1);
	print_zeros(event);
	_exit(write(report, "", 1) != 1);
}

static enum trial_result try_in_child(struct tep_handle *library,
				      const struct tracing_format *format)
{
	char steps[TRIAL_PRINTED];
	int ends[2];

	if (pipe2(ends, O_CLOEXEC))
		return TRIAL_FAILED;
	SCOPED_CLOSE int reports = ends[0];
	pid_t child = fork();

	if (!child)
		run_trial(library, format, ends[1]);
	close(ends[1]);
	while (child > 0 && waitpid(child, NULL, 0) < 0 && errno == EINTR)
		;
	ssize_t survived = read(reports, steps, sizeof(steps));

	return MAX(survived, 0);
}

static const char *after_quoted(const char *text)
{
	const char *at = text + 1;

	while (*at && *at != *text)
		at += *at == '\\' && at[1] ? 2 : 1;
	return *at ? at + 1 : at;
}

static bool starts_constant(const char *text)
{
	text += strspn(text, " ");
	return (*text >= '1' && *text <= '9') || !strncmp(text, "sizeof", strlen("sizeof"));
}

/* A trial cannot rule it out: the divisor may be zero for one value of a field only. */
static bool may_divide_by_zero(const struct tracing_format *format)
{
	SCOPED_FREE char *text = xstrndup((const char *)format->text.next, format->text.left);
	const char *at = strstr(text, "print fmt");

	while (at && (at = strpbrk(at, "\"'/%"))) {
		if (*at == '"' || *at == '\'')
			at = after_quoted(at);
		else if (!starts_constant(++at))
			return true;
	}
	return false;
}

struct tep_event *tracepoint_format_parse_untrusted(struct tep_handle *library,
						    const struct tracing_format *format)
{
	enum trial_result result = try_in_child(library, format);
	struct tep_event *event = result ? tracepoint_format_parse(library, format) : NULL;

	if (event && (result != TRIAL_PRINTED || may_divide_by_zero(format)))
		event->flags |= TEP_EVENT_FL_PRINTRAW;
	return event;
}
