// SPDX-License-Identifier: GPL-2.0-only
#include "util/sample/sample_parser.h"

#include <assert.h>

#include "util/perfdata/extensions/injected_access.h"
#include "util/perfdata/sample_record.h"

/* In the order of a record. */
enum field {
	FIELD_IDENTIFIER,
	FIELD_IP,
	FIELD_TID,
	FIELD_TIME,
	FIELD_ADDR,
	FIELD_ID,
	FIELD_STREAM_ID,
	FIELD_CPU,
	FIELD_PERIOD,
	FIELD_RAW_SIZE,
	FIELD_WEIGHT,
	FIELD_DATA_SRC,
	FIELD_TRANSACTION,
	FIELD_PHYS_ADDR,
	FIELD_CGROUP,
	FIELD_DATA_PAGE_SIZE,
	FIELD_CODE_PAGE_SIZE,
	FIELD_COUNT,
};

static const uint64_t field_bits[FIELD_COUNT] = {
	PERF_SAMPLE_IDENTIFIER,
	PERF_SAMPLE_IP,
	PERF_SAMPLE_TID,
	PERF_SAMPLE_TIME,
	PERF_SAMPLE_ADDR,
	PERF_SAMPLE_ID,
	PERF_SAMPLE_STREAM_ID,
	PERF_SAMPLE_CPU,
	PERF_SAMPLE_PERIOD,
	PERF_SAMPLE_RAW,
	PERF_SAMPLE_WEIGHT_TYPE,
	PERF_SAMPLE_DATA_SRC,
	PERF_SAMPLE_TRANSACTION,
	PERF_SAMPLE_PHYS_ADDR,
	PERF_SAMPLE_CGROUP,
	PERF_SAMPLE_DATA_PAGE_SIZE,
	PERF_SAMPLE_CODE_PAGE_SIZE,
};

/*
 * The fast path. Where no field has a variable length, each lies at a fixed offset, and reading
 * them needs one length check instead of a test and a check for each of the 24 possible fields.
 * With IP | TIME | ADDR, say, they are at 8, 16 and 24, and a record has 32 bytes. Raw data, which
 * the software sampler's records have, only moves the fields after it. A record of another size, or
 * with an id not seen before, takes the general path, which then caches its id.
 */
struct sample_layout {
	uint8_t offsets[FIELD_COUNT]; /* from the record's start; 0 for a field that it lacks */
	uint32_t size; /* without raw data; UINT32_MAX where the fast path does not apply */
	uint16_t event;
	bool has_usual_fields, weight_has_parts, samples_stores;
	uint64_t period;
};

/* Nearly every memory event has these. They then lie in two blocks, and need no test each. */
struct usual_fields {
	uint64_t ip, pid_and_tid, time_ns, addr;
	uint64_t cpu, period;
};

/* Intel's mem-stores events: of the small cores, of Haswell and its heirs, and of the others. */
static bool samples_stores(const struct perf_event_attr *attr)
{
	return attr->config == 0x6d0 || attr->config == 0x82d0 || attr->config == 0x2cd;
}

/* For years, the driver of Intel's small cores called the samples of its store event loads. */
static inline uint64_t corrected_data_src(uint64_t data_src, bool of_store_event)
{
	if (UNLIKELY(data_src & (of_store_event * PERF_MEM_OP_LOAD)))
		return (data_src & ~(uint64_t)PERF_MEM_OP_LOAD) | PERF_MEM_OP_STORE;
	return data_src;
}

/*
 * AMD's driver calls an operation that loads and stores, such as an add to memory, a load alone.
 * The raw data of an IBS sample has both bits, and is known by the address that it repeats.
 */
static bool is_ibs_load_and_store(const struct mem_sample *sample, struct cursor raw)
{
	enum {
		REGISTERS_BEFORE_DATA3 = 4,
		DATA3_LOAD_AND_STORE = 3,
	};

	cursor_u32(&raw); /* the unit's capabilities */
	cursor_take(&raw, REGISTERS_BEFORE_DATA3, sizeof(uint64_t));
	uint64_t data3 = cursor_u64(&raw), addr = cursor_u64(&raw);

	return (sample->data_src & PERF_MEM_OP_LOAD) && addr && addr == sample->addr &&
	       (data3 & DATA3_LOAD_AND_STORE) == DATA3_LOAD_AND_STORE;
}

/* POWER's driver gives all ones where the hardware had no valid address. */
static inline uint64_t corrected_address(uint64_t addr)
{
	return addr == UINT64_MAX ? 0 : addr;
}

static bool has_fields(const struct sample_layout *layout, enum field first, enum field last)
{
	return !memchr(layout->offsets + first, 0, last - first + 1);
}

static void lay_out(struct sample_layout *layout, const struct perf_event_attr *attr)
{
	uint64_t unplaced = attr->sample_type;

	layout->size = RECORD_HEADER_SIZE;
	for (int field = 0; field < FIELD_COUNT; field++) {
		if (!(attr->sample_type & field_bits[field]))
			continue;
		layout->offsets[field] = layout->size;
		layout->size += field == FIELD_RAW_SIZE ? sizeof(uint32_t) : sizeof(uint64_t);
		unplaced &= ~field_bits[field];
	}
	assert(layout->size <= UINT8_MAX);
	if (unplaced)
		layout->size = UINT32_MAX;
	layout->has_usual_fields = has_fields(layout, FIELD_IP, FIELD_ADDR) &&
				   has_fields(layout, FIELD_CPU, FIELD_PERIOD);
	layout->weight_has_parts = attr->sample_type & PERF_SAMPLE_WEIGHT_STRUCT;
	layout->samples_stores = samples_stores(attr);
	layout->period = attr->sample_period;
}

void sample_parser_init(struct sample_parser *parser, const struct events *events)
{
	*parser = (struct sample_parser){ .events = events };
	parser->layouts = xcalloc(events->list.count, sizeof(*parser->layouts));
	for (size_t i = 0; i < events->list.count; i++) {
		lay_out(&parser->layouts[i], &events->list.items[i].attr);
		parser->layouts[i].event = i;
		parser->has_raw_data |= parser->layouts[i].offsets[FIELD_RAW_SIZE] != 0;
	}
	const uint8_t *offsets = parser->layouts[0].offsets;

	if (events->list.count > 1)
		parser->id_offset =
			offsets[FIELD_IDENTIFIER] ? offsets[FIELD_IDENTIFIER] : offsets[FIELD_ID];
}

static uint8_t page_shift_of(uint64_t page_size)
{
	return page_size ? __builtin_ctzll(page_size) : 0;
}

static void take_raw_data(const struct sample_parser *parser, struct mem_sample *sample,
			  struct cursor raw)
{
	uint32_t type = parser->events->list.items[sample->event].attr.type;
	struct soft_access access;
	struct injected_access injected;

	if (type == PERF_TYPE_TRACEPOINT)
		return;
	if (type >= PERF_TYPE_MAX && is_ibs_load_and_store(sample, raw))
		sample->data_src |= PERF_MEM_OP_STORE;
	if (soft_access_parse(&access, raw)) {
		sample->role = access.role;
		sample->size = MIN(access.size, UINT16_MAX);
		if (parser->presumes && access.presumed_addr) {
			sample->addr = access.presumed_addr;
			sample->misc |= SAMPLE_MISC_PRESUMED;
		}
	} else if (injected_access_parse(&injected, raw)) {
		sample->weight2 = injected.weight2;
		sample->weight3 = injected.weight3;
		sample->size = injected.size;
	}
}

bool sample_parser_general(const struct sample_parser *parser, const struct record *record,
			   struct mem_sample *sample)
{
	const struct events *events = parser->events;
	const struct event *event = events_find_record(events, record);
	struct sample_record fields;

	if (!event || !sample_record_parse(&fields, &event->attr, record))
		return false;
	*sample = (struct mem_sample){
		.time_ns =
			event->attr.sample_type & PERF_SAMPLE_TIME ? fields.time_ns : TIME_UNKNOWN,
		.ip = fields.ip,
		.addr = corrected_address(fields.addr),
		.phys_addr = fields.phys_addr,
		.data_src = corrected_data_src(fields.data_src, samples_stores(&event->attr)),
		.period = fields.period,
		.pid = fields.pid,
		.tid = fields.tid,
		.cpu = fields.cpu,
		.weight = MIN(fields.weight, UINT32_MAX),
		.weight2 = fields.weight2,
		.weight3 = fields.weight3,
		.event = event - events->list.items,
		.misc = record->misc,
		.page_shift = page_shift_of(fields.data_page_size),
		.record = record->body.next - RECORD_HEADER_SIZE,
	};
	take_raw_data(parser, sample, fields.raw);
	return true;
}

static inline uint64_t word_or(const uint8_t *record, uint8_t offset, uint64_t absent)
{
	return offset ? load_u64(record + offset) : absent;
}

static inline struct usual_fields read_usual_fields(const struct sample_layout *layout,
						    const uint8_t *record)
{
	const uint8_t *at = layout->offsets;
	const uint8_t *first = record + at[FIELD_IP], *second = record + at[FIELD_CPU];

	if (LIKELY(layout->has_usual_fields))
		return (struct usual_fields){ load_u64(first),	    load_u64(first + 8),
					      load_u64(first + 16), load_u64(first + 24),
					      load_u64(second),	    load_u64(second + 8) };
	return (struct usual_fields){
		word_or(record, at[FIELD_IP], 0),
		word_or(record, at[FIELD_TID], UINT64_MAX),
		word_or(record, at[FIELD_TIME], TIME_UNKNOWN),
		word_or(record, at[FIELD_ADDR], 0),
		word_or(record, at[FIELD_CPU], UINT64_MAX),
		word_or(record, at[FIELD_PERIOD], layout->period),
	};
}

/* The 32-bit number that comes first, or second, in the bytes of @word. */
static inline int32_t half_of(uint64_t word, size_t half)
{
	return (int32_t)load_u32((const uint8_t *)&word + half * sizeof(uint32_t));
}

__attribute__((always_inline)) static inline void parse_fixed(const struct sample_layout *layout,
							      const uint8_t *record,
							      size_t raw_size,
							      struct mem_sample *restrict sample)
{
	const uint8_t *at = layout->offsets;
	struct usual_fields fields = read_usual_fields(layout, record);
	const uint8_t *tail = record + raw_size;
	uint64_t parts = word_or(tail, at[FIELD_WEIGHT], 0);

	if (UNLIKELY(parts > UINT32_MAX) && !layout->weight_has_parts)
		parts = UINT32_MAX;
	sample->time_ns = fields.time_ns;
	sample->ip = fields.ip;
	sample->addr = corrected_address(fields.addr);
	sample->phys_addr = word_or(tail, at[FIELD_PHYS_ADDR], 0);
	sample->data_src =
		corrected_data_src(word_or(tail, at[FIELD_DATA_SRC], 0), layout->samples_stores);
	sample->period = fields.period;
	sample->pid = half_of(fields.pid_and_tid, 0);
	sample->tid = half_of(fields.pid_and_tid, 1);
	sample->cpu = half_of(fields.cpu, 0);
	sample->weight = parts;
	sample->weight2 = parts >> 32;
	sample->weight3 = parts >> 48;
	sample->event = layout->event;
	sample->size = 0;
	sample->misc = load_u16(record + 4);
	sample->role = ROLE_MEASURED;
	sample->page_shift = page_shift_of(word_or(tail, at[FIELD_DATA_PAGE_SIZE], 0));
	sample->record = record;
}

static struct known_id *slot_of(struct sample_parser *parser, uint64_t id)
{
	return &parser->known_ids[id % PARSER_ID_SLOTS];
}

/* The layout that the record at @next has, if it is a sample whose id is known. */
static inline const struct sample_layout *layout_at(struct sample_parser *parser, size_t id_offset,
						    const uint8_t *next)
{
	if (load_u32(next) != PERF_RECORD_SAMPLE)
		return NULL;
	if (!id_offset)
		return parser->layouts;
	uint64_t id = load_u64(next + id_offset);

	return slot_of(parser, id)->id == id ? slot_of(parser, id)->layout : NULL;
}

static inline bool fits(const struct sample_layout *layout, const uint8_t *record, size_t size,
			bool with_raw)
{
	uint8_t raw_at = layout->offsets[FIELD_RAW_SIZE];

	if (!with_raw || !raw_at)
		return size == layout->size;
	return size >= layout->size && size - layout->size == load_u32(record + raw_at);
}

/* Inlined for each use, so that none pays for the tests of the others. */
__attribute__((always_inline)) static inline size_t
run_fast_as(struct sample_parser *parser, bool with_raw, const struct address_sieve *sieve,
	    struct cursor *in, struct mem_sample *samples, size_t room)
{
	const uint8_t *next = in->next;
	const size_t id_offset = parser->id_offset;
	struct mem_sample *sample = samples;

	for (size_t left = in->left; left >= RECORD_HEADER_SIZE + id_offset;) {
		const struct sample_layout *layout = layout_at(parser, id_offset, next);
		const uint8_t *record = next;
		size_t size = load_u16(record + 6);

		if (!layout || size > left || !fits(layout, record, size, with_raw))
			break;
		size_t raw_size = with_raw ? size - layout->size : 0;
		const uint8_t *at = layout->offsets;

		next += size;
		left -= size;
		/* Raw data may give a sample another address, so the sieve cannot judge it. */
		if (sieve && !raw_size &&
		    !address_sieve_passes(sieve, word_or(record, at[FIELD_ADDR], 0)))
			continue;
		parse_fixed(layout, record, raw_size, sample);
		if (raw_size)
			take_raw_data(parser, sample,
				      cursor_of(record + at[FIELD_RAW_SIZE] + sizeof(uint32_t),
						raw_size, false));
		if (++sample == samples + room)
			break;
	}
	cursor_bytes(in, next - in->next);
	return sample - samples;
}

static size_t run_fast(struct sample_parser *parser, struct cursor *in, struct mem_sample *samples,
		       size_t room)
{
	if (parser->has_raw_data)
		return run_fast_as(parser, true, parser->sieve, in, samples, room);
	if (!parser->sieve)
		return run_fast_as(parser, false, NULL, in, samples, room);
	const struct address_sieve sieve = *parser->sieve;

	return run_fast_as(parser, false, &sieve, in, samples, room);
}

static void remember_id(struct sample_parser *parser, const struct record *record,
			const struct mem_sample *sample)
{
	if (!parser->id_offset)
		return;
	struct cursor body = record->body;

	cursor_bytes(&body, parser->id_offset - RECORD_HEADER_SIZE);
	uint64_t id = cursor_u64(&body);

	*slot_of(parser, id) = (struct known_id){ id, &parser->layouts[sample->event] };
}

size_t sample_parser_run(struct sample_parser *parser, struct cursor *in,
			 struct mem_sample *samples, size_t room)
{
	struct record record;
	size_t count = 0;

	while (in->left && count < room) {
		if (!in->swapped)
			count += run_fast(parser, in, samples + count, room - count);
		if (count == room || !record_next(in, &record))
			break;
		if (record.type != PERF_RECORD_SAMPLE)
			continue;
		if (sample_parser_general(parser, &record, &samples[count]))
			remember_id(parser, &record, &samples[count++]);
		else
			parser->unusable++;
	}
	return count;
}

void sample_parser_fini(struct sample_parser *parser)
{
	free(parser->layouts);
	parser->layouts = NULL;
}
