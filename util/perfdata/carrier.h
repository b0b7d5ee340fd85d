// SPDX-License-Identifier: GPL-2.0-only
/*
 * How a feature travels among records when a HEADER_FEATURE record cannot hold it: perf aborts on
 * a feature number that it does not know, and no record exceeds 64 KiB. Every perf skips the
 * obsolete HEADER_EVENT_TYPE record in silence, so that is the carrier. Its body is
 *
 *	u64 CARRIER_MAGIC, u32 feature, u32 size, then that many bytes, padded to 8
 *
 * and a feature's body is the bytes of all its carriers, in order. Another layout would get
 * another magic.
 */
#pragma once

#include <stdint.h>

#define CARRIER_MAGIC UINT64_C(0x31464f52504d454d) /* "MEMPROF1" */
