// SPDX-License-Identifier: GPL-2.0-only
/* The names of record types and features. */
#pragma once

#include <stdint.h>

/* As perf prints it, without PERF_RECORD_: "SAMPLE". NULL for a type that we do not know. */
const char *record_type_name(uint32_t type);

/* As perf prints it, without HEADER_: "BUILD_ID". NULL for a feature that we do not know. */
const char *feature_name(uint32_t feature);
