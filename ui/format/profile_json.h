// SPDX-License-Identifier: GPL-2.0-only
/* The parts that the JSON of the findings and of the memory report have in common. */
#pragma once

#include "ui/format/json.h"
#include "util/view/findings.h"

/* Begins the top object with "schema" and where the recording is from. */
void json_begin_report(struct json *json, const char *file, const char *host, const char *source);

/* null without samples. */
void json_latency(struct json *json, const char *key, struct latency_summary latency);

/* The callers of @root, nested; null if @root is NULL. */
void json_callers(struct json *json, const char *key, const struct caller *root);
