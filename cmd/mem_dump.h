// SPDX-License-Identifier: GPL-2.0-only
/* `mem report -D`: a line for each sample, in time order. */
#pragma once

#include "cmd/options/mem_options.h"
#include "util/analysis/mem/scope.h"

bool mem_dump(struct mem_names *names, const struct mem_scope *scope,
	      const struct mem_options *options, struct error *err);
