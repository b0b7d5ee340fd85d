// SPDX-License-Identifier: GPL-2.0-only
#include "ui/format/profile_json.h"

void json_begin_report(struct json *json, const char *file, const char *host, const char *source)
{
	json_begin_object(json, NULL);
	json_u64(json, "schema", JSON_SCHEMA);
	json_string(json, "source", source);
	json_string(json, "file", file);
	json_string(json, "host", host);
}

void json_latency(struct json *json, const char *key, struct latency_summary latency)
{
	if (!latency.samples) {
		json_null(json, key);
		return;
	}
	json_begin_object(json, key);
	json_u64(json, "samples", latency.samples);
	json_u64(json, "p50", latency.p50);
	json_u64(json, "p90", latency.p90);
	json_u64(json, "p99", latency.p99);
	json_u64(json, "max", latency.max);
	json_end_object(json);
}

void json_callers(struct json *json, const char *key, const struct caller *root)
{
	if (!root) {
		json_null(json, key);
		return;
	}
	json_begin_array(json, key);
	for (size_t i = 0; i < root->caller_count; i++) {
		const struct caller *caller = &root->callers[i];

		json_begin_object(json, NULL);
		json_string(json, "symbol", caller->symbol);
		json_string(json, "srcline", caller->srcline);
		json_u64(json, "samples", caller->samples);
		json_callers(json, "callers", caller);
		json_end_object(json);
	}
	json_end_array(json);
}
