// SPDX-License-Identifier: GPL-2.0-only
#include "arch/arch.h"

#include "arch/arm64/spe_decoder.h"
#include "arch/arm64/spe_dumper.h"
#include "arch/x86/bts.h"
#include "arch/x86/pt.h"

const struct aux_decoder *const arch_aux_decoders[] = {
	&spe_decoder,
	&pt_decoder,
	&bts_decoder,
	NULL,
};

const struct aux_dumper *const arch_aux_dumpers[] = {
	&spe_dumper,
	&pt_dumper,
	&bts_dumper,
	NULL,
};
