// SPDX-License-Identifier: GPL-2.0-only
#include "util/script/rows.h"

#include "util/base/scoped.h"
#include "util/sample/data_src_text.h"
#include "util/script/branch_entry.h"

enum {
	RECORD_FIELDS =
		ROW_TRACE | ROW_INTR_REGS | ROW_USER_REGS | ROW_ANY_BRANCHES | ROW_CODE_PAGE_SIZE,
	FIELDS_OUTSIDE_JSON =
		ROW_SRCLINE | ROW_INTR_REGS | ROW_USER_REGS | ROW_ANY_BRANCHES | ROW_CODE_PAGE_SIZE,
};

struct row_plan {
	const struct event *event;
	const struct tracepoint *tracepoint;
	uint32_t fields;
	bool has_chain, is_branch, data_is_named;
};

struct known_data_src {
	uint64_t key;
	const char *text;
};

static const char *const evidence_names[] = {
	[ROLE_NEARBY] = "nearby",
	[ROLE_WATCHPOINT] = "watchpoint",
};

static bool counts_page_faults(const struct perf_event_attr *attr)
{
	return attr->type == PERF_TYPE_SOFTWARE && (attr->config == PERF_COUNT_SW_PAGE_FAULTS ||
						    attr->config == PERF_COUNT_SW_PAGE_FAULTS_MIN ||
						    attr->config == PERF_COUNT_SW_PAGE_FAULTS_MAJ);
}

static const char *name_kernel_function(void *context, uint64_t *addr)
{
	struct rows *rows = context;
	const struct mapping *mapping = timeline_mapping(rows->recording->machine.timeline,
							 OWNER_KERNEL, *addr, TIME_UNKNOWN);
	struct row_place place;

	places_find(&rows->places, mapping, *addr, ROW_SYMBOL, &place);
	*addr -= place.symbol_offset;
	return place.symbol;
}

static const struct tracepoint *find_tracepoint(struct rows *rows, const struct event *event)
{
	if (!rows->tracepoints) {
		rows->tracepoints = tracepoints_new(&rows->recording->file, rows->recording->notes);
		tracepoints_set_resolver(rows->tracepoints, name_kernel_function, rows);
	}
	return tracepoints_find(rows->tracepoints, event);
}

static struct row_plan plan_event(struct rows *rows, const struct event *event)
{
	const struct row_options *options = rows->options;
	const struct perf_event_attr *attr = &event->attr;
	uint32_t fields = options->all_fields ? fields_recorded(attr) & ~FIELDS_OUTSIDE_JSON :
						field_choice_for(&options->choice, attr);

	return (struct row_plan){
		.event = event,
		.tracepoint = fields & ROW_TRACE ? find_tracepoint(rows, event) : NULL,
		.fields = fields,
		.has_chain = fields & ROW_IP && attr->sample_type & PERF_SAMPLE_CALLCHAIN &&
			     !options->choice.hide_chains,
		.is_branch = event_samples_branches(attr),
		.data_is_named = event_samples_branches(attr) || counts_page_faults(attr),
	};
}

bool rows_init(struct rows *rows, const struct recording *recording, struct symbols *symbols,
	       const struct row_options *options, struct error *err)
{
	const struct events *events = &recording->events;

	rows->recording = recording;
	rows->options = options;
	rows->places = (struct places){ symbols, options->places };
	rows->events = xcalloc(events->list.count, sizeof(*rows->events));
	if (!field_choice_check(&options->choice, events, err))
		return false;
	for (size_t i = 0; i < events->list.count; i++)
		rows->events[i] = plan_event(rows, &events->list.items[i]);
	rows->unwinder = stack_unwinder_new(&recording->machine, symbols);
	rows->chains.stacks = stack_unwinder_reader(rows->unwinder);
	return callchains_init(&rows->chains, recording, err);
}

static const char *data_src_words(struct rows *rows, uint64_t data_src)
{
	struct known_data_src *known =
		HASH_INSERT(&rows->data_src_texts, struct known_data_src, &data_src);

	if (!known->text) {
		SCOPED(buffer) text = { 0 };

		data_src_text(&text, data_src);
		known->text = intern_text(&rows->places.texts, buffer_text(&text));
	}
	return known->text;
}

static void add_chain(struct rows *rows, const struct mem_sample *sample)
{
	struct call_frame frames[CALLCHAIN_MAX];
	unsigned limit = rows->options->max_stack;
	size_t count = callchains_resolve(&rows->chains, sample, frames,
					  limit ? MIN(limit, CALLCHAIN_MAX) : CALLCHAIN_MAX);

	rows->places.chain.count = 0;
	for (size_t i = 0; i < count; i++)
		places_add_frame(&rows->places, &frames[i], rows->row.fields);
	rows->row.chain = rows->places.chain.items;
	rows->row.chain_length = rows->places.chain.count;
}

/* A branch stack crosses between the kernel and the process. */
static void name_either_side(struct rows *rows, const struct mem_sample *sample,
			     struct row_place *place)
{
	const uint64_t addr = place->addr;
	const struct timeline *timeline = rows->recording->machine.timeline;
	const struct task *task = timeline_task(timeline, sample->tid, sample->time_ns);
	const struct mapping *mapping = timeline_mapping(
		timeline, task ? task->owner : sample->owner, addr, sample->time_ns);

	if (!mapping)
		mapping = timeline_mapping(timeline, OWNER_KERNEL, addr, sample->time_ns);
	places_find(&rows->places, mapping, addr, rows->row.fields & ~ROW_SRCLINE, place);
}

static void add_branches(struct rows *rows, const struct mem_sample *sample, struct cursor entries)
{
	rows->branches.count = 0;
	while (entries.left) {
		struct row_branch branch = branch_entry_read(&entries);

		name_either_side(rows, sample, &branch.from);
		name_either_side(rows, sample, &branch.to);
		ARRAY_PUSH(&rows->branches, branch);
	}
	rows->row.branches = rows->branches.items;
	rows->row.branch_count = rows->branches.count;
}

static struct row_registers named_registers(const struct rows *rows, struct row_register *room,
					    uint64_t abi, uint64_t mask, struct cursor values)
{
	const char *arch = rows->recording->file.features.arch;

	return (struct row_registers){ abi, registers_name(room, arch, mask, values), room };
}

static void add_record_fields(struct rows *rows, const struct mem_sample *sample,
			      const struct row_plan *plan)
{
	const struct perf_event_attr *attr = &plan->event->attr;
	struct sample_row *row = &rows->row;
	struct sample_record record;

	if (!recording_parse_sample(rows->recording, sample, &record))
		record = (struct sample_record){ 0 };
	rows->trace.size = 0;
	if (plan->tracepoint)
		tracepoint_print(plan->tracepoint, record.raw, &rows->trace);
	row->trace = plan->tracepoint ? buffer_text(&rows->trace) : NULL;
	row->code_page_size = record.code_page_size;
	if (row->fields & ROW_INTR_REGS)
		row->intr_regs = named_registers(rows, rows->intr_regs, record.intr_regs_abi,
						 attr->sample_regs_intr, record.intr_regs);
	if (row->fields & ROW_USER_REGS)
		row->user_regs = named_registers(rows, rows->user_regs, record.user_regs_abi,
						 attr->sample_regs_user, record.user_regs);
	if (row->fields & ROW_ANY_BRANCHES)
		add_branches(rows, sample, record.branches);
}

static void copy_numbers(struct sample_row *row, const struct mem_sample *sample)
{
	row->pid = sample->pid;
	row->tid = sample->tid;
	row->cpu = sample->cpu;
	row->cpu_mode = sample->misc & PERF_RECORD_MISC_CPUMODE_MASK;
	row->time_ns = sample->time_ns;
	row->period = sample->period;
	row->data_src = sample->data_src;
	row->weight = sample->weight;
	row->weight2 = sample->weight2;
	row->weight3 = sample->weight3;
	row->size = sample->size;
	row->phys_addr = sample->phys_addr;
	row->data_page_size = sample->page_shift ? UINT64_C(1) << sample->page_shift : 0;
}

const struct sample_row *rows_make(struct rows *rows, const struct mem_sample *sample)
{
	const struct row_plan *plan = &rows->events[sample->event];
	struct sample_row *row = &rows->row;

	if (!plan->fields)
		return NULL;
	copy_numbers(row, sample);
	row->fields = plan->fields & ~(sample->time_ns == TIME_UNKNOWN ? ROW_TIME : 0);
	row->event = plan->event->name;
	row->comm = sample->comm;
	row->evidence = evidence_names[sample->role];
	row->has_chain = plan->has_chain;
	row->is_branch = plan->is_branch;
	row->data_is_named = plan->data_is_named;
	places_find(&rows->places, sample->code, sample->ip, row->fields, &row->code);
	places_find(&rows->places, plan->data_is_named ? sample->data : NULL, sample->addr,
		    row->fields & ~ROW_SRCLINE, &row->data);
	if (row->fields & ROW_DATA_SRC)
		row->data_src_text = data_src_words(rows, sample->data_src);
	if (row->fields & RECORD_FIELDS)
		add_record_fields(rows, sample, plan);
	if (row->has_chain)
		add_chain(rows, sample);
	return row;
}

void rows_fini(struct rows *rows)
{
	free(rows->events);
	places_fini(&rows->places);
	callchains_fini(&rows->chains);
	stack_unwinder_free(rows->unwinder);
	tracepoints_free(rows->tracepoints);
	hash_table_fini(&rows->data_src_texts);
	buffer_fini(&rows->trace);
	ARRAY_FREE(&rows->branches);
}
