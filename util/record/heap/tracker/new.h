// SPDX-License-Identifier: GPL-2.0-only
/* C++'s operators new and delete, replaced so that their caller is known without unwinding. */
#pragma once

/* Finds the operators that the program would have used. Part of next_look_up(). */
void new_look_up(void);
