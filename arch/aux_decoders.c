// SPDX-License-Identifier: GPL-2.0-only
#include "arch/arch.h"

#include "arch/arm64/spe_decoder.h"
#include "arch/x86/bts.h"
#include "arch/x86/pt.h"

const struct aux_decoder *const arch_aux_decoders[] = {
	&spe_decoder,
	&pt_decoder,
	&bts_decoder,
	NULL,
};
