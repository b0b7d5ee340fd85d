// SPDX-License-Identifier: GPL-2.0-only
/* The inverse of reading features: gives a writer each part of a struct features that is set. */
#pragma once

#include "util/perfdata/write/writer.h"

/*
 * The texts, CPU counts, line size, command line, build ids, NUMA nodes and PMUs. Not the memory
 * ranges or the raw sections. It may be called again with other parts, such as the build ids.
 */
void writer_set_features(struct writer *writer, const struct features *features);
