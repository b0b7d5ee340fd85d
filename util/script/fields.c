// SPDX-License-Identifier: GPL-2.0-only
#include "util/script/fields.h"

#include "util/base/scoped.h"
#include "util/base/suggest.h"
#include "util/base/word_list.h"

#define ANY_ADDRESS (PERF_SAMPLE_IP | PERF_SAMPLE_ADDR)

enum {
	WHO_FIELDS = ROW_COMM | ROW_TID | ROW_CPU | ROW_TIME | ROW_EVENT,
	CODE_FIELDS = ROW_IP | ROW_SYMBOL | ROW_SYMBOL_OFFSET | ROW_DSO,
	MEMORY_FIELDS = ROW_ADDR | ROW_DATA_SRC | ROW_WEIGHT | ROW_WEIGHT2 | ROW_PHYS_ADDR |
			ROW_DATA_PAGE_SIZE | ROW_CODE_PAGE_SIZE,
};

static const struct field {
	const char *name;
	uint32_t bit;
	uint64_t needs; /* any one of these in sample_type; 0 for nothing */
	const char *recorded_by;
} fields[] = {
	{ "comm", ROW_COMM },
	{ "pid", ROW_PID, PERF_SAMPLE_TID },
	{ "tid", ROW_TID, PERF_SAMPLE_TID },
	{ "cpu", ROW_CPU, PERF_SAMPLE_CPU, "--sample-cpu" },
	{ "misc", ROW_MISC },
	{ "time", ROW_TIME, PERF_SAMPLE_TIME },
	{ "period", ROW_PERIOD },
	{ "event", ROW_EVENT },
	{ "trace", ROW_TRACE },
	{ "addr", ROW_ADDR, PERF_SAMPLE_ADDR, "-d" },
	{ "data_src", ROW_DATA_SRC, PERF_SAMPLE_DATA_SRC, "-d" },
	{ "weight", ROW_WEIGHT, PERF_SAMPLE_WEIGHT_TYPE, "-W" },
	{ "ins_lat", ROW_WEIGHT2, PERF_SAMPLE_WEIGHT_STRUCT, "-W" },
	{ "retire_lat", ROW_WEIGHT3, PERF_SAMPLE_WEIGHT_STRUCT, "-W" },
	{ "ip", ROW_IP, PERF_SAMPLE_IP },
	{ "sym", ROW_SYMBOL, ANY_ADDRESS },
	{ "symoff", ROW_SYMBOL_OFFSET, ANY_ADDRESS },
	{ "dso", ROW_DSO, ANY_ADDRESS },
	{ "dsoff", ROW_DSO_OFFSET, ANY_ADDRESS },
	{ "srcline", ROW_SRCLINE, PERF_SAMPLE_IP },
	{ "iregs", ROW_INTR_REGS, PERF_SAMPLE_REGS_INTR, "--intr-regs" },
	{ "uregs", ROW_USER_REGS, PERF_SAMPLE_REGS_USER, "--user-regs" },
	{ "brstack", ROW_BRANCHES, PERF_SAMPLE_BRANCH_STACK, "-b" },
	{ "brstacksym", ROW_BRANCH_SYMBOLS, PERF_SAMPLE_BRANCH_STACK, "-b" },
	{ "brstackoff", ROW_BRANCH_OFFSETS, PERF_SAMPLE_BRANCH_STACK, "-b" },
	{ "phys_addr", ROW_PHYS_ADDR, PERF_SAMPLE_PHYS_ADDR, "--phys-data" },
	{ "data_page_size", ROW_DATA_PAGE_SIZE, PERF_SAMPLE_DATA_PAGE_SIZE, "--data-page-size" },
	{ "code_page_size", ROW_CODE_PAGE_SIZE, PERF_SAMPLE_CODE_PAGE_SIZE, "--code-page-size" },
};

static const char *const fields_of_perf_alone[] = {
	"bpf-output", "brcntr", "brstackdisasm", "brstackinsn", "brstackinsnlen",
	"callindent", "cgroup", "disasm",	 "flags",	"insn",
	"insnlen",    "ipc",	"machine_pid",	 "metric",	"srccode",
	"synth",      "tod",	"vcpu",
};

static const char *const class_names[CLASS_OTHER] = {
	[CLASS_HARDWARE] = "hw", [CLASS_SOFTWARE] = "sw",      [CLASS_TRACEPOINT] = "trace",
	[CLASS_RAW] = "raw",	 [CLASS_BREAKPOINT] = "break", [CLASS_SYNTHESIZED] = "synth",
};

static enum event_class class_of(const struct perf_event_attr *attr)
{
	switch (attr->type) {
	case PERF_TYPE_HARDWARE:
		return CLASS_HARDWARE;
	case PERF_TYPE_SOFTWARE:
		return CLASS_SOFTWARE;
	case PERF_TYPE_TRACEPOINT:
		return CLASS_TRACEPOINT;
	case PERF_TYPE_RAW:
		return CLASS_RAW;
	case PERF_TYPE_BREAKPOINT:
		return CLASS_BREAKPOINT;
	default:
		return attr->type == UINT32_C(1) << 31 ? CLASS_SYNTHESIZED : CLASS_OTHER;
	}
}

/* A field that only perf has may be removed, as it is never printed: *@bit is then 0. */
static bool find_field(const char *name, bool removing, uint32_t *bit, struct error *err)
{
	struct suggestion suggestion = { name };

	for (size_t i = 0; i < COUNT_OF(fields); i++) {
		*bit = fields[i].bit;
		if (!strcmp(fields[i].name, name))
			return true;
		suggestion_offer(&suggestion, fields[i].name);
	}
	*bit = 0;
	for (size_t i = 0; i < COUNT_OF(fields_of_perf_alone); i++)
		if (!strcmp(fields_of_perf_alone[i], name))
			return removing ||
			       error_set(err, "memprof does not have perf's field '%s'", name);
	error_set(err, "unknown field '%s'", name);
	return suggestion_remedy(&suggestion, "", err);
}

static bool apply_list(struct class_fields *class, const char *text, struct error *err)
{
	SCOPED(word_list) list = { 0 };
	bool relative = strpbrk(text, "+-") == text + strspn(text, " ,");
	uint32_t bit;

	if (!relative)
		*class = (struct class_fields){ .replaced = true, .named = class->named };
	word_list_split(&list, text);
	ARRAY_FOR_EACH(word, &list.words) {
		char sign = **word == '+' || **word == '-' ? **word : 0;

		if (relative != !!sign)
			return error_set(err, "either all fields have a + or -, or none");
		if (!find_field(*word + relative, sign == '-', &bit, err))
			return false;
		class->added = sign == '-' ? class->added & ~bit : class->added | bit;
		class->removed = sign == '-' ? class->removed | bit : class->removed & ~bit;
	}
	return true;
}

static bool apply_to_class(struct field_choice *choice, const char *name, const char *list,
			   struct error *err)
{
	for (size_t i = 0; i < COUNT_OF(class_names); i++) {
		if (!strcmp(class_names[i], name)) {
			choice->classes[i].named = true;
			return apply_list(&choice->classes[i], list, err);
		}
	}
	return error_set(err, "'%s' is not one of the types hw, sw, trace, raw, break, synth",
			 name);
}

bool field_choice_parse(struct field_choice *choice, const char *text, struct error *err)
{
	const char *colon = strchr(text, ':');
	SCOPED_FREE char *prefix = xstrndup(text, strcspn(text, ":"));

	choice->given = true;
	if (colon)
		return apply_to_class(choice, prefix, colon + 1, err);
	if (!text[strspn(text, " ,")])
		return error_set(err, "no field is given");
	for (size_t i = 0; i < CLASS_COUNT; i++)
		if (!apply_list(&choice->classes[i], text, err))
			return false;
	return true;
}

uint32_t fields_recorded(const struct perf_event_attr *attr)
{
	uint32_t recorded = 0;

	for (size_t i = 0; i < COUNT_OF(fields); i++)
		if (!fields[i].needs || attr->sample_type & fields[i].needs)
			recorded |= fields[i].bit;
	return attr->type == PERF_TYPE_TRACEPOINT ? recorded : recorded & ~ROW_TRACE;
}

bool event_samples_branches(const struct perf_event_attr *attr)
{
	return attr->type == PERF_TYPE_HARDWARE &&
	       attr->config == PERF_COUNT_HW_BRANCH_INSTRUCTIONS && attr->sample_period == 1;
}

static uint32_t default_fields(const struct perf_event_attr *attr, bool hide_chains)
{
	if (attr->type == PERF_TYPE_TRACEPOINT)
		return WHO_FIELDS | ROW_TRACE |
		       (attr->sample_type & PERF_SAMPLE_CALLCHAIN && !hide_chains ? CODE_FIELDS :
										    0);
	if (class_of(attr) == CLASS_SYNTHESIZED)
		return WHO_FIELDS | CODE_FIELDS;
	return WHO_FIELDS | CODE_FIELDS | ROW_PERIOD |
	       (attr->type == PERF_TYPE_RAW ? MEMORY_FIELDS : 0) |
	       (event_samples_branches(attr) ? ROW_ADDR : 0);
}

uint32_t field_choice_for(const struct field_choice *choice, const struct perf_event_attr *attr)
{
	const struct class_fields *class = &choice->classes[class_of(attr)];
	uint32_t chosen =
		(class->replaced ? 0 : default_fields(attr, choice->hide_chains)) | class->added;

	return chosen & ~class->removed & fields_recorded(attr);
}

static bool refuse_missing(uint32_t missing, struct error *err)
{
	const struct field *field = fields;

	while (!(field->bit & missing))
		field++;
	error_set(err, "the recording's samples have no '%s' field", field->name);
	if (field->recorded_by)
		error_remedy(err, "perf records it with %s", field->recorded_by);
	return false;
}

bool field_choice_check(const struct field_choice *choice, const struct events *events,
			struct error *err)
{
	uint32_t asked = 0, recorded = ROW_TRACE;
	bool present[CLASS_COUNT] = { [CLASS_SYNTHESIZED] = true };

	ARRAY_FOR_EACH(event, &events->list) {
		present[class_of(&event->attr)] = true;
		asked |= choice->classes[class_of(&event->attr)].added;
		recorded |= fields_recorded(&event->attr);
	}
	for (size_t i = 0; i < COUNT_OF(class_names); i++)
		if (choice->classes[i].named && choice->classes[i].added && !present[i])
			return error_set(
				err, "-F names the type '%s', and the recording has no such event",
				class_names[i]);
	return !(asked & ~recorded) || refuse_missing(asked & ~recorded, err);
}
