// SPDX-License-Identifier: GPL-2.0-only
/* The former names of record_filter.h, which intake.[ch] still use. */
#pragma once

#include "util/record/run/record_filter.h"

#define sample_filter record_filter
#define sample_filter_init record_filter_init
#define sample_filter_follow record_filter_follow
#define sample_filter_keeps record_filter_keeps
#define sample_filter_fini record_filter_fini
