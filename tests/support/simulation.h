// SPDX-License-Identifier: GPL-2.0-only
/*
 * A simulated program with one thread on each CPU, whose contended lines are known. Its samples
 * fall on planted lines or on lines that are private to a thread. Equal settings give equal bytes.
 */
#pragma once

#include "tests/support/scenario.h"

enum planted_kind {
	PLANTED_FALSE_SHARING, /* up to 8 threads, each with a word of its own */
	PLANTED_TRUE_SHARING, /* all threads use one word */
	PLANTED_READ_ONLY,
	PLANTED_KINDS,
};

struct simulation {
	uint64_t samples, private_lines;
	uint64_t planted; /* lines of each kind */
	unsigned planted_percent; /* of the samples */
	bool inferred; /* no sample reports a snoop */
	uint64_t processes; /* short-lived, with one more sample each */
	uint64_t mappings; /* small ones, which some of the private samples fall in */
	uint64_t switches; /* between the samples */
	const char *binary; /* or NULL */
	bool hostile_names;
	uint64_t seed;
};

/* Line @index, below 3 * simulation.planted, is of kind @index % 3. */
uint64_t simulation_planted_address(uint64_t index);

/* Tells it to @s, whose @cpus must be set. */
void simulation_run(const struct simulation *simulation, struct scenario *s);
