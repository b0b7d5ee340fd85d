// SPDX-License-Identifier: GPL-2.0-only
#include "tests/support/simulation.h"

#include "tests/support/scenario_binary.h"

#define PRIVATE_BASE (SCENARIO_HEAP + (UINT64_C(1) << 32))
#define SMALL_MAPPINGS_BASE UINT64_C(0x7e0000000000)

enum {
	START_NS = 1000000000,
	STEP_NS = 40000, /* between two samples of a thread */
	ROUND_STEPS = 4096,
	LINE_BYTES = 64,
	PAGE_BYTES = 4096,
	WORDS_IN_LINE = 8,
	MADE_UP_FUNCTIONS = 2000,
	FIRST_SHORT_PID = 100000,
};

struct outcome {
	bool store;
	enum scenario_origin from;
};

static const struct outcome private_outcomes[] = {
	{ false, FROM_L1 }, { false, FROM_L1 }, { false, FROM_L1 }, { false, FROM_L1 },
	{ false, FROM_L1 }, { false, FROM_L2 }, { false, FROM_L3 }, { false, FROM_DRAM },
	{ true, FROM_L1 },  { true, FROM_L1 },
};

static const struct outcome contended_outcomes[] = {
	{ false, FROM_PEER }, { true, FROM_L1 }, { false, FROM_PEER },	      { true, FROM_L2 },
	{ false, FROM_PEER }, { true, FROM_L1 }, { false, FROM_REMOTE_PEER }, { false, FROM_L1 },
};

static const uint32_t latencies[] = {
	[FROM_L1] = 5,	   [FROM_L2] = 15,    [FROM_L3] = 55,
	[FROM_DRAM] = 230, [FROM_PEER] = 120, [FROM_REMOTE_PEER] = 380,
};

static const char *const hostile_names[] = {
	"\033[2J\033]0;x\a", "</script><b>",	      "=1+1,\"a\"",
	"a\nb\tc\r\\",	     "\xff\xc0 \xe2\x80\xae", "日本語 é",
};

struct world {
	const struct simulation *plan;
	struct scenario *s;
	unsigned cpus;
	struct scenario_binary binary;
	uint64_t *planted_visits; /* of each CPU */
	uint64_t random, time_ns;
	uint64_t processes, mappings, switches; /* so far */
};

/* Weyl's sequence, scrambled. */
static uint64_t random_below(struct world *world, uint64_t limit)
{
	world->random += 0x9e3779b97f4a7c15;
	uint64_t bits = hash_mix(hash_mix(0, world->random), 0);

	return __extension__(unsigned __int128) bits * limit >> 64;
}

static uint64_t function_address(const struct world *world, uint64_t number)
{
	if (!world->binary.functions.count)
		return SCENARIO_CODE + number % MADE_UP_FUNCTIONS * 32;
	return world->binary.functions.items[number % world->binary.functions.count];
}

uint64_t simulation_planted_address(uint64_t index)
{
	return SCENARIO_HEAP + PAGE_BYTES + index * 4 * LINE_BYTES;
}

static void add_access(struct world *world, unsigned cpu, uint64_t function, uint64_t addr,
		       struct outcome outcome)
{
	const uint64_t callers[] = { function_address(world, function % 3 + 1) + 1,
				     function_address(world, 0) + 1, 0 };
	bool snooped = outcome.from == FROM_PEER || outcome.from == FROM_REMOTE_PEER;
	bool timed = !outcome.store || world->s->source == SCENARIO_SPE;
	struct scenario_access access = {
		.time_ns = world->time_ns + cpu,
		.tid = SCENARIO_PID + cpu,
		.cpu = cpu,
		.ip = function_address(world, function),
		.addr = addr,
		.phys_addr = world->s->more_fields & PERF_SAMPLE_PHYS_ADDR ? addr << 27 >> 27 : 0,
		.from = snooped && world->plan->inferred ? FROM_L3 : outcome.from,
		.weight = timed ? latencies[outcome.from] + random_below(world, 16) : 0,
		.weight2 = 3,
		.weight3 = 1,
		.page_size = PAGE_BYTES,
		.callers = callers,
		.size = 8,
	};

	(outcome.store ? scenario_add_store : scenario_add_load)(world->s, access);
}

/* A thread visits the planted lines in turn, so that even a short run reaches them all. */
static bool add_planted_access(struct world *world, unsigned cpu)
{
	uint64_t lines = PLANTED_KINDS * world->plan->planted;
	uint64_t visit = world->planted_visits[cpu]++, index = visit % lines;
	uint64_t word = (cpu + index / PLANTED_KINDS) % world->cpus;
	struct outcome outcome =
		contended_outcomes[(visit / lines + cpu) % COUNT_OF(contended_outcomes)];

	if (index % PLANTED_KINDS == PLANTED_FALSE_SHARING && word >= WORDS_IN_LINE)
		return false;
	if (index % PLANTED_KINDS == PLANTED_TRUE_SHARING)
		word = 2;
	if (index % PLANTED_KINDS == PLANTED_READ_ONLY)
		outcome = (struct outcome){ false, FROM_L1 };
	add_access(world, cpu, 4 + 2 * index + outcome.store,
		   simulation_planted_address(index) + word % WORDS_IN_LINE * 8, outcome);
	return true;
}

static uint64_t small_mapping_address(uint64_t index)
{
	return SMALL_MAPPINGS_BASE + index * 2 * PAGE_BYTES;
}

static void add_private_access(struct world *world, unsigned cpu)
{
	unsigned cpus = world->cpus;
	uint64_t line = random_below(world, MAX(world->plan->private_lines / cpus, 1)) * cpus + cpu;
	uint64_t line_bytes = world->s->source == SCENARIO_POWER ? 2 * LINE_BYTES : LINE_BYTES;
	uint64_t word = random_below(world, 2), addr = PRIVATE_BASE + line * line_bytes;

	if (world->mappings >= cpus && !random_below(world, 4))
		addr = small_mapping_address(random_below(world, world->mappings / cpus) * cpus +
					     cpu);
	add_access(world, cpu, 100 + 2 * line + word, addr + 8 * word,
		   private_outcomes[random_below(world, COUNT_OF(private_outcomes))]);
}

static void add_short_process(struct world *world, uint64_t index)
{
	struct scenario *s = world->s;
	int32_t pid = FIRST_SHORT_PID + index, cpu = index % s->cpus, tid = SCENARIO_PID + cpu;
	uint64_t time_ns = world->time_ns;

	scenario_fork(s, .time_ns = time_ns, .pid = pid, .parent = SCENARIO_PID);
	scenario_process(s, .time_ns = time_ns, .pid = pid, .name = "short");
	if (s->spe.no_context)
		scenario_switch(s, .time_ns = time_ns, .cpu = cpu, .pid = pid, .previous_tid = tid);
	scenario_store(s, .time_ns = time_ns + 1, .pid = pid, .cpu = cpu, .addr = SCENARIO_HEAP);
	scenario_exit(s, .time_ns = time_ns + 2, .pid = pid, .parent = SCENARIO_PID);
	if (s->spe.no_context)
		scenario_switch(s, .time_ns = time_ns + 2, .cpu = cpu, .tid = tid,
				.previous_pid = pid);
	world->time_ns += 3;
}

static void add_nap(struct world *world, int32_t cpu)
{
	scenario_switch(world->s, .time_ns = world->time_ns++, .cpu = cpu, .tid = SCENARIO_IDLE,
			.previous_tid = SCENARIO_PID + cpu);
	scenario_switch(world->s, .time_ns = world->time_ns++, .cpu = cpu,
			.tid = SCENARIO_PID + cpu);
}

/* Catches up with the share of the side-band that is due after @done of @steps. */
static void add_side_band(struct world *world, uint64_t done, uint64_t steps)
{
	const struct simulation *plan = world->plan;

	for (; world->mappings < plan->mappings * done / steps; world->mappings++)
		scenario_mmap(world->s, .time_ns = world->time_ns,
			      .start = small_mapping_address(world->mappings));
	for (; world->processes < plan->processes * done / steps; world->processes++)
		add_short_process(world, world->processes);
	for (; world->switches < plan->switches * done / steps; world->switches += 2)
		add_nap(world, world->switches / 2 % world->cpus);
}

static void start_program(struct world *world)
{
	struct scenario *s = world->s;
	bool hostile = world->plan->hostile_names;

	scenario_process(s, .name = "app");
	if (hostile)
		scenario_mmap(s, .start = SCENARIO_CODE, .size = SCENARIO_CODE_SIZE,
			      .path = "/scenario/=\033[31m\"<img src=x>\n\xff", .executable = true);
	if (world->plan->binary)
		scenario_map_binary(s, world->plan->binary, &world->binary);
	for (unsigned cpu = 0; cpu < s->cpus; cpu++) {
		if (cpu)
			scenario_fork(s, .time_ns = 1, .tid = SCENARIO_PID + cpu);
		if (hostile)
			scenario_comm(s, .time_ns = 2, .tid = SCENARIO_PID + cpu,
				      .name = hostile_names[cpu % COUNT_OF(hostile_names)]);
		if (s->spe.no_context)
			scenario_switch(s, .time_ns = 3, .cpu = cpu, .tid = SCENARIO_PID + cpu);
	}
}

static void add_step(struct world *world, uint64_t samples)
{
	const struct simulation *plan = world->plan;

	for (unsigned cpu = 0; cpu < world->cpus && cpu < samples; cpu++)
		if (!plan->planted || random_below(world, 100) >= plan->planted_percent ||
		    !add_planted_access(world, cpu))
			add_private_access(world, cpu);
	world->time_ns += STEP_NS / 2;
}

void simulation_run(const struct simulation *simulation, struct scenario *s)
{
	SCOPED_FREE uint64_t *visits = xcalloc(s->cpus, sizeof(*visits));
	struct world world = { simulation,
			       s,
			       s->cpus,
			       .planted_visits = visits,
			       .random = hash_mix(simulation->seed, 1),
			       .time_ns = START_NS };
	uint64_t steps = (simulation->samples + s->cpus - 1) / s->cpus;

	start_program(&world);
	for (uint64_t step = 0; step < steps; step++) {
		add_step(&world, simulation->samples - step * s->cpus);
		add_side_band(&world, step + 1, steps);
		world.time_ns += STEP_NS / 2;
		if ((step + 1) % ROUND_STEPS == 0)
			scenario_round(s);
	}
	scenario_binary_fini(&world.binary);
}
