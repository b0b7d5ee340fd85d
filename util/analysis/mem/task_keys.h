// SPDX-License-Identifier: GPL-2.0-only
/* The sort keys for who made an access, where and when. */
#pragma once

#include "util/analysis/mem/key.h"

mem_labeller label_thread, label_process, label_comm, label_comm_without_digits, label_cgroup;
mem_labeller label_cpu, label_socket, label_cpu_node, label_data_node;
mem_presenter present_time;
