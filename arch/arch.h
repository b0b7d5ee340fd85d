// SPDX-License-Identifier: GPL-2.0-only
/* What each architecture provides. All of it is built on every host. Each list ends with NULL. */
#pragma once

struct aux_decoder;
struct aux_dumper;
struct instruction_set;
struct recorder;

extern const struct aux_decoder *const arch_aux_decoders[];
extern const struct aux_dumper *const arch_aux_dumpers[];
extern const struct instruction_set *const arch_instruction_sets[];
extern const struct recorder *const arch_recorders[];
