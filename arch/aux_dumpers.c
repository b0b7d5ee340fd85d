// SPDX-License-Identifier: GPL-2.0-only
#include "arch/aux_dumpers.h"

#include "arch/arm64/spe_dumper.h"

const struct aux_dumper *const arch_aux_dumpers[] = {
	&spe_dumper,
	NULL,
};
