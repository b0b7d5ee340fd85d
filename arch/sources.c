// SPDX-License-Identifier: GPL-2.0-only
/* The recorders and decoders that the rows of SAMPLE_SOURCES name. */
#include <stddef.h>

#include "arch/arch.h"
#include "util/record/ptrace/recorder.h"
#include "util/record/soft/recorder.h"
#include "util/view/sample_source.h"

#define DECLARE_RECORDER(name) extern const struct recorder name;
#define DECLARE_TRACE(decoder, dumper)           \
	extern const struct aux_decoder decoder; \
	extern const struct aux_dumper dumper;
#define LIST_RECORDER(name) &(name),
#define LIST_DECODER(decoder, dumper) &(decoder),
#define LIST_DUMPER(decoder, dumper) &(dumper),

/* clang-format off */
SAMPLE_SOURCES(SKIP_COLUMN, DECLARE_RECORDER, DECLARE_TRACE)

/* The software samplers work anywhere, so all hardware is tried before them. */
const struct recorder *const arch_recorders[] = {
	SAMPLE_SOURCES(SKIP_COLUMN, LIST_RECORDER, SKIP_COLUMN) &soft_recorder, &ptrace_recorder, NULL
};

const struct aux_decoder *const arch_aux_decoders[] = {
	SAMPLE_SOURCES(SKIP_COLUMN, SKIP_COLUMN, LIST_DECODER) NULL
};

const struct aux_dumper *const arch_aux_dumpers[] = {
	SAMPLE_SOURCES(SKIP_COLUMN, SKIP_COLUMN, LIST_DUMPER) NULL
};
/* clang-format on */
