// SPDX-License-Identifier: GPL-2.0-only
#include "cmd/options/options.h"

#include <getopt.h>

#include "util/base/array.h"
#include "util/base/buffer.h"
#include "util/base/scoped.h"
#include "util/base/suggest.h"

enum {
	FIRST_LONG_CODE = 256,
	HELP_COLUMN = 30,
	HELP_WIDTH = 80
};

struct bound_option {
	const struct option_spec *spec;
	const struct option_group *group;
	char letter; /* 0 if an earlier option took it */
};

struct option_list {
	ARRAY(struct bound_option) all;
};

static void option_list_fini(struct option_list *list)
{
	ARRAY_FREE(&list->all);
}

static void bind_option(struct option_list *list, const struct option_group *group,
			const struct option_spec *spec)
{
	struct bound_option bound = { spec, group, spec->letter };

	ARRAY_FOR_EACH(earlier, &list->all) {
		if (!strcmp(earlier->spec->name, spec->name))
			return;
		if (earlier->letter == spec->letter)
			bound.letter = 0;
	}
	ARRAY_PUSH(&list->all, bound);
}

static void option_list_init(struct option_list *list, const struct option_group *groups)
{
	static const struct option_spec help = { "help", 'h', NULL, "show this help" };

	for (const struct option_group *group = groups; group && group->specs; group++)
		for (const struct option_spec *spec = group->specs; spec->name; spec++)
			bind_option(list, group, spec);
	bind_option(list, NULL, &help);
}

static int argument_kind(const struct option_spec *spec)
{
	if (!spec->value)
		return no_argument;
	return spec->value[0] == '[' ? optional_argument : required_argument;
}

static struct option *describe_to_getopt(const struct option_list *list, struct buffer *letters)
{
	struct option *longs = xcalloc(list->all.count + 1, sizeof(*longs));

	for (size_t i = 0; i < list->all.count; i++) {
		const struct bound_option *bound = &list->all.items[i];
		int kind = argument_kind(bound->spec);

		longs[i] = (struct option){ bound->spec->name, kind, NULL, FIRST_LONG_CODE + i };
		if (bound->letter)
			buffer_printf(letters, "%c%.*s", bound->letter, kind, "::");
	}
	return longs;
}

static const struct bound_option *find_code(const struct option_list *list, int code)
{
	if (code >= FIRST_LONG_CODE)
		return &list->all.items[code - FIRST_LONG_CODE];
	ARRAY_FOR_EACH(bound, &list->all)
		if (code && bound->letter == code)
			return bound;
	return NULL;
}

static bool reject(const struct option_list *list, int code, const char *word, struct error *err)
{
	const struct bound_option *known = find_code(list, optopt);

	if (known)
		return error_usage(err, "--%s %s", known->spec->name,
				   code == ':' ? "needs a value" : "takes no value");
	if (optopt)
		return error_usage(err, "unknown option '-%c'", optopt);

	SCOPED_FREE char *name = xstrndup(word + 2, strcspn(word + 2, "="));
	struct suggestion suggestion = { name };

	ARRAY_FOR_EACH(bound, &list->all)
		if (bound->spec->help)
			suggestion_offer(&suggestion, bound->spec->name);
	error_usage(err, "unknown option '--%s'", name);
	return suggestion_remedy(&suggestion, "--", err);
}

static bool apply(const struct bound_option *bound, void *settings, struct error *err)
{
	if (bound->spec->set((char *)settings + bound->group->offset + bound->spec->offset, optarg,
			     err))
		return true;
	err->usage = true;
	if (bound->spec->instead && !*err->remedy)
		error_remedy(err, "%s", bound->spec->instead);
	if (bound->letter)
		return error_prefix(err, "-%c/--%s", bound->letter, bound->spec->name);
	return error_prefix(err, "--%s", bound->spec->name);
}

bool options_parse(const struct option_group *groups, enum option_order order, void *settings,
		   int argc, char **argv, struct parsed_options *parsed, struct error *err)
{
	SCOPED(option_list) list = { 0 };
	SCOPED(buffer) letters = { 0 };
	int code;

	option_list_init(&list, groups);
	buffer_add_text(&letters, order == OPTIONS_FIRST ? "+:" : ":");
	SCOPED_FREE struct option *longs = describe_to_getopt(&list, &letters);

	*parsed = (struct parsed_options){ 0 };
	optind = 0;
	while ((code = getopt_long(argc, argv, buffer_text(&letters), longs, NULL)) != -1) {
		const struct bound_option *bound = find_code(&list, code);

		if (!bound)
			return reject(&list, code, argv[optind - 1], err);
		if (order == OPTIONS_ONLY && argument_kind(bound->spec) == optional_argument &&
		    !optarg && optind < argc && argv[optind][0] != '-')
			optarg = argv[optind++];
		if (!bound->group)
			parsed->wants_help = true;
		else if (!apply(bound, settings, err))
			return false;
	}
	parsed->operand_count = argc - optind;
	parsed->operands = argv + optind;
	return true;
}

/* How much of @text goes on a line of @room characters. */
static int wrapped_length(const char *text, size_t room)
{
	const char *space = strlen(text) > room ? memrchr(text, ' ', room + 1) : NULL;

	return space ? (size_t)(space - text) : strlen(text);
}

static void print_option(const struct bound_option *bound, FILE *out)
{
	const struct option_spec *spec = bound->spec;
	int width = bound->letter ? fprintf(out, "  -%c, ", bound->letter) : fprintf(out, "      ");

	width += fprintf(out, "--%s", spec->name);
	if (argument_kind(spec) == optional_argument)
		width += fprintf(out, "[=%s", spec->value + 1);
	else if (spec->value)
		width += fprintf(out, " %s", spec->value);
	if (width >= HELP_COLUMN - 1) {
		fputc('\n', out);
		width = 0;
	}
	for (const char *rest = spec->help; *rest; width = 0) {
		int length = wrapped_length(rest, HELP_WIDTH - HELP_COLUMN);

		fprintf(out, "%*s%.*s\n", HELP_COLUMN - width, "", length, rest);
		rest += length + (rest[length] == ' ');
	}
}

void options_print_help(const struct option_group *groups, FILE *out)
{
	SCOPED(option_list) list = { 0 };
	const char *shown_title = "";

	option_list_init(&list, groups);
	ARRAY_FOR_EACH(bound, &list.all) {
		const char *title = bound->group ? bound->group->title : "Help";

		if (!bound->spec->help)
			continue;
		if (strcmp(title, shown_title) != 0)
			fprintf(out, "\n%s:\n", title);
		shown_title = title;
		print_option(bound, out);
	}
}
