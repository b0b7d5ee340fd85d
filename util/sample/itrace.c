// SPDX-License-Identifier: GPL-2.0-only
#include "util/sample/itrace.h"

#include <ctype.h>
#include <errno.h>
#include <stdlib.h>
#include <string.h>

enum {
	DEFAULT_PERIOD_NS = 100000,
	DEFAULT_CHAIN_LENGTH = 16,
	DEFAULT_HISTORY_LENGTH = 64,
};

/* Each parser reads what may follow its letter. */
typedef bool argument_parser(struct itrace *itrace, const char **text, struct error *err);

static bool take_number(const char **text, uint64_t *number, struct error *err)
{
	char *end;

	errno = 0;
	*number = strtoull(*text, &end, 10);
	*text = end;
	return !errno || error_set(err, "a number is too large");
}

static bool at_number(const char **text)
{
	*text += strspn(*text, " ,");
	return isdigit((unsigned char)**text);
}

static bool parse_period(struct itrace *itrace, const char **text, struct error *err)
{
	static const struct {
		const char *name;
		enum itrace_unit unit;
		uint64_t factor;
	} units[] = {
		{ "i", ITRACE_INSTRUCTION_COUNT, 1 },  { "t", ITRACE_TICKS, 1 },
		{ "ms", ITRACE_NANOSECONDS, 1000000 }, { "us", ITRACE_NANOSECONDS, 1000 },
		{ "ns", ITRACE_NANOSECONDS, 1 },
	};

	if (!at_number(text))
		return true;
	if (!take_number(text, &itrace->period, err))
		return false;
	*text += strspn(*text, " ,");
	for (size_t i = 0; i < COUNT_OF(units); i++) {
		if (strncmp(*text, units[i].name, strlen(units[i].name)) != 0)
			continue;
		*text += strlen(units[i].name);
		itrace->unit = units[i].unit;
		return !__builtin_mul_overflow(itrace->period, units[i].factor, &itrace->period) ||
		       error_set(err, "the period is too large");
	}
	return !**text || error_set(err, "a period needs one of the units i, t, ms, us and ns");
}

static bool parse_length(unsigned *length, const char **text, struct error *err)
{
	uint64_t number = *length;

	if (at_number(text) && !take_number(text, &number, err))
		return false;
	*length = number;
	return (number && number <= ITRACE_MAX_HISTORY) ||
	       error_set(err, "a history holds 1 to %d entries", ITRACE_MAX_HISTORY);
}

static bool parse_chain(struct itrace *itrace, const char **text, struct error *err)
{
	return parse_length(&itrace->chain_length, text, err);
}

static bool parse_history(struct itrace *itrace, const char **text, struct error *err)
{
	return parse_length(&itrace->history_length, text, err);
}

static bool parse_flags(struct itrace *itrace UNUSED, const char **text, struct error *err)
{
	for (*text += strspn(*text, " "); **text == '+' || **text == '-';
	     *text += 2 + strspn(*text + 2, " "))
		if (!islower((unsigned char)(*text)[1]))
			return error_set(err, "'%c' needs a flag letter after it", **text);
	return true;
}

static bool parse_skip(struct itrace *itrace, const char **text, struct error *err)
{
	return at_number(text) ? take_number(text, &itrace->skip, err) :
				 error_set(err, "'s' needs the number of samples to skip");
}

static bool set_timeless(struct itrace *itrace, const char **text UNUSED, struct error *err UNUSED)
{
	itrace->timeless = true;
	return true;
}

static const struct letter {
	char letter;
	uint32_t kind;
	argument_parser *parse;
} letters[] = {
	{ 'f', ITRACE_L1D },
	{ 'm', ITRACE_LLC },
	{ 't', ITRACE_TLB },
	{ 'b', ITRACE_BRANCHES },
	{ 'a', ITRACE_REMOTE },
	{ 'M', ITRACE_MEMORY },
	{ 'i', ITRACE_INSTRUCTIONS, parse_period },
	{ 'o', ITRACE_AUX_OUTPUT },
	{ 'y', ITRACE_CYCLES, parse_period },
	{ 'c', ITRACE_CALLS },
	{ 'r', ITRACE_RETURNS },
	{ 'x', ITRACE_TRANSACTIONS },
	{ 'w', ITRACE_PTWRITES },
	{ 'p', ITRACE_POWER },
	{ 'I', ITRACE_INTERRUPTS },
	{ 'e', ITRACE_ERRORS, parse_flags },
	{ 'g', ITRACE_CALL_CHAINS, parse_chain },
	{ 'G', ITRACE_ADDED_CALL_CHAINS, parse_chain },
	{ 'l', ITRACE_BRANCH_HISTORY, parse_history },
	{ 'L', ITRACE_ADDED_HISTORY, parse_history },
	{ 'd', ITRACE_DEBUG_LOG, parse_flags },
	{ 'q', ITRACE_QUICK },
	{ 'A', ITRACE_APPROXIMATE_IPC },
	{ 'T', ITRACE_TRACE_TIME },
	{ 's', 0, parse_skip },
	{ 'Z', 0, set_timeless },
};

static const struct letter *find_letter(char letter)
{
	for (size_t i = 0; i < COUNT_OF(letters); i++)
		if (letters[i].letter == letter)
			return &letters[i];
	return NULL;
}

bool itrace_parse(struct itrace *itrace, const char *text, struct error *err)
{
	*itrace = (struct itrace){ .unit = ITRACE_NANOSECONDS,
				   .period = DEFAULT_PERIOD_NS,
				   .chain_length = DEFAULT_CHAIN_LENGTH,
				   .history_length = DEFAULT_HISTORY_LENGTH };
	while (*(text += strspn(text, " ,"))) {
		const struct letter *letter = find_letter(*text++);

		if (!letter)
			return error_set(err, "unknown letter '%c'", text[-1]);
		itrace->kinds |= letter->kind;
		if (letter->parse && !letter->parse(itrace, &text, err))
			return false;
	}
	if (!itrace->kinds) {
		itrace->defaulted = true;
		itrace->kinds = ITRACE_INSTRUCTIONS | ITRACE_CYCLES | ITRACE_BRANCHES |
				ITRACE_TRANSACTIONS | ITRACE_PTWRITES | ITRACE_POWER |
				ITRACE_AUX_OUTPUT | ITRACE_INTERRUPTS | ITRACE_ERRORS | ITRACE_L1D |
				ITRACE_LLC | ITRACE_TLB | ITRACE_REMOTE | ITRACE_MEMORY;
	}
	return true;
}

char itrace_letter(enum itrace_kind kind)
{
	for (size_t i = 0; i < COUNT_OF(letters); i++)
		if (letters[i].kind == kind)
			return letters[i].letter;
	return '?';
}
