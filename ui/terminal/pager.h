// SPDX-License-Identifier: GPL-2.0-only
/*
 * Sends standard output through $MEMPROF_PAGER, $PAGER or less, if it is a terminal. When the
 * reader leaves early, be it the pager or `head`, the program ends without a word.
 * There is one standard output, so there is one pager.
 */
#pragma once

void pager_start(void);

/* Waits for the reader and gives standard output back. Does nothing if no pager runs. */
void pager_finish(void);
