// SPDX-License-Identifier: GPL-2.0-only
/* The features that say how CPUs, caches and memory are arranged, and the line size. */
#pragma once

#include "util/perfdata/write/writer.h"
#include "util/record/host.h"

void topology_describe(struct writer *writer, const struct host *host);
