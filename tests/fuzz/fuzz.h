// SPDX-License-Identifier: GPL-2.0-only
/* What the libFuzzer targets share. A broken property is an assert. */
#pragma once

#include <assert.h>

#include "util/base/scoped.h"
#include "util/perfdata/read/input.h"

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size);

/* A file in memory that holds @bytes until the next call. Its name is a path that opens it. */
const struct input *fuzz_file(const uint8_t *bytes, size_t size);

/*
 * Decodes and dumps @bytes as the AUX trace of a recording, which is written on the first
 * call only. The samples must not depend on where the bytes are split into chunks.
 */
void fuzz_aux(const char *(*write_recording)(void), const uint8_t *bytes, size_t size);
