// SPDX-License-Identifier: GPL-2.0-only
/* The features that describe CPUs, caches and memory. Each function is a feature_parser's. */
#pragma once

#include "util/perfdata/read/feature_parsers.h"

bool topology_parse_cpu_count(struct features *features, struct cursor *in, struct error *err);
bool topology_parse_total_memory(struct features *features, struct cursor *in, struct error *err);
bool topology_parse_cpus(struct features *features, struct cursor *in, struct error *err);
bool topology_parse_nodes(struct features *features, struct cursor *in, struct error *err);
bool topology_parse_caches(struct features *features, struct cursor *in, struct error *err);
bool topology_parse_memory(struct features *features, struct cursor *in, struct error *err);
bool topology_parse_line_size(struct features *features, struct cursor *in, struct error *err);
