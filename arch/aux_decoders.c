// SPDX-License-Identifier: GPL-2.0-only
#include "arch/arch.h"

#include "arch/arm64/spe_decoder.h"

const struct aux_decoder *const arch_aux_decoders[] = {
	&spe_decoder,
	NULL,
};
