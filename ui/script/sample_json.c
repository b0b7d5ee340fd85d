// SPDX-License-Identifier: GPL-2.0-only
#include "ui/script/sample_json.h"

static void put_id(struct json *json, const char *key, int32_t id)
{
	if (id >= 0)
		json_i64(json, key, id);
	else
		json_null(json, key);
}

static void put_count(struct json *json, const char *key, bool known, uint64_t value)
{
	if (known)
		json_u64(json, key, value);
	else
		json_null(json, key);
}

static void put_bits(struct json *json, const char *key, bool known, uint64_t value)
{
	if (known)
		json_hex(json, key, value);
	else
		json_null(json, key);
}

static void put_chain(struct json *json, const struct sample_row *row)
{
	json_begin_array(json, "callchain");
	for (size_t i = 0; i < row->chain_length; i++) {
		json_begin_object(json, NULL);
		json_hex(json, "ip", row->chain[i].addr);
		json_string(json, "symbol", row->chain[i].symbol);
		json_string(json, "dso", row->chain[i].dso);
		json_bool(json, "inlined", row->chain[i].inlined);
		json_end_object(json);
	}
	json_end_array(json);
}

/* What only some recordings have is left out where it is unknown. */
static void put_extras(struct json *json, const struct sample_row *row)
{
	if (row->evidence)
		json_string(json, "evidence", row->evidence);
	if (row->size)
		json_u64(json, "size", row->size);
	if (row->weight2)
		json_u64(json, "weight2", row->weight2);
	if (row->weight3)
		json_u64(json, "weight3", row->weight3);
	if (row->phys_addr)
		json_hex(json, "phys_addr", row->phys_addr);
	if (row->data_page_size)
		json_u64(json, "data_page_size", row->data_page_size);
	if (row->fields & ROW_TRACE)
		json_string(json, "trace", row->trace);
	if (row->has_chain)
		put_chain(json, row);
}

void json_sample(struct json *json, const struct sample_row *row)
{
	json_begin_object(json, NULL);
	json_string(json, "event", row->event);
	json_string(json, "comm", row->comm);
	put_id(json, "pid", row->pid);
	put_id(json, "tid", row->tid);
	put_id(json, "cpu", row->cpu);
	put_count(json, "time_ns", row->fields & ROW_TIME, row->time_ns);
	put_bits(json, "ip", row->fields & ROW_IP, row->code.addr);
	put_bits(json, "addr", row->data.addr, row->data.addr);
	put_bits(json, "data_src", row->fields & ROW_DATA_SRC, row->data_src);
	put_count(json, "weight", row->fields & ROW_WEIGHT, row->weight);
	json_string(json, "symbol", row->code.symbol);
	json_string(json, "dso", row->code.dso);
	json_u64(json, "period", row->period);
	put_extras(json, row);
	json_end_object(json);
}
