// SPDX-License-Identifier: GPL-2.0-only
#include "util/analysis/findings/baseline.h"

#include <ctype.h>

#include "util/base/file.h"
#include "util/base/scoped.h"
#include "util/view/findings.h"

enum {
	MAX_BASELINE_BYTES = 16 << 20
};

struct accepted_key {
	const char *key; /* interned */
	bool seen;
};

static char *trimmed(char *line)
{
	char *end = line + strlen(line);

	while (end > line && isspace((unsigned char)end[-1]))
		*--end = '\0';
	return line + strspn(line, " \t");
}

static bool is_key(const char *text)
{
	for (enum verdict verdict = VERDICT_FALSE_SHARING; verdict <= VERDICT_UNCLEAR; verdict++) {
		size_t length = strlen(verdict_name(verdict));

		if (!strncmp(text, verdict_name(verdict), length) && text[length] == ':')
			return true;
	}
	return false;
}

bool baseline_read(struct baseline *baseline, const char *path, struct error *err)
{
	SCOPED_FREE char *text = file_load_text(path, MAX_BASELINE_BYTES, err);
	char *rest = text;

	if (!text)
		return error_prefix(err, "cannot read the baseline");
	for (char *line; (line = strsep(&rest, "\r\n"));) {
		const char *key = trimmed(line);

		if (!*key || *key == '#')
			continue;
		if (!is_key(key)) {
			error_set(err, "%s: '%.60s' is not the key of a finding", path, key);
			return error_remedy(
				err,
				"list one key a line, without quotes, such as false-sharing:worker_stats");
		}
		key = intern_text(&baseline->texts, key);
		HASH_INSERT(&baseline->keys, struct accepted_key, &key);
	}
	return true;
}

bool baseline_accepts(struct baseline *baseline, const char *key)
{
	const char *interned = intern_text(&baseline->texts, key);
	struct accepted_key *accepted = HASH_FIND(&baseline->keys, struct accepted_key, &interned);

	if (accepted)
		accepted->seen = true;
	return accepted;
}

void baseline_remark_on_unseen(const struct baseline *baseline, struct notes *notes)
{
	const char *first = NULL;
	size_t count = 0;

	HASH_FOR_EACH(accepted, &baseline->keys, struct accepted_key)
		if (!accepted->seen && !count++)
			first = accepted->key;
	if (count)
		notes_remark(notes,
			     "This run has no finding for %zu of the baseline's keys, such as %s.",
			     count, first);
}

void baseline_fini(struct baseline *baseline)
{
	intern_fini(&baseline->texts);
	hash_table_fini(&baseline->keys);
}
