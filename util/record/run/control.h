// SPDX-License-Identifier: GPL-2.0-only
/*
 * perf's --control: another program writes "enable", "disable", "stop" or "ping", one to a line,
 * and may wait for an acknowledgement of each.
 */
#pragma once

#include "util/record/hook.h"

/* @channels is "fifo:COMMANDS[,ACKS]" or "fd:COMMANDS[,ACKS]", and must outlive the hook. */
struct run_hook control_hook(const char *channels);
