// SPDX-License-Identifier: GPL-2.0-only
/* The features that describe the recording machine. What it does not reveal is left out. */
#pragma once

#include "util/record/plan.h"

void host_features_describe(struct writer *writer, const struct plan *plan);
