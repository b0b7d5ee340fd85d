// SPDX-License-Identifier: GPL-2.0-only
/* Matches a selection's names of commands, objects and symbols with what a survey found. */
#pragma once

#include "util/analysis/selection/selection.h"

/* Fills selection.accepted for these three topics, and warns of each name that matches nothing. */
void selection_accept_names(struct selection *selection, const struct sample_survey *survey,
			    struct symbols *symbols, struct notes *notes);
