// SPDX-License-Identifier: GPL-2.0-only
#include "util/machine/cgroup_paths.h"

#include "util/base/scoped.h"
#include "util/perfdata/read/record_walk.h"
#include "util/perfdata/sample_record.h"

struct cgroup {
	uint64_t key;
	const char *path;
};

static void add_cgroup(struct cgroup_paths *paths, const struct perfdata *file,
		       struct record *record)
{
	const struct event *event = events_find_record(&file->events, record);
	struct record_trailer trailer;
	struct cursor *in = &record->body;

	if (!record_take_trailer(record, &event->attr, &trailer))
		return;
	uint64_t id = cursor_u64(in);
	const char *path = cursor_string(in);

	if (!in->overran)
		HASH_INSERT(&paths->by_id, struct cgroup, &id)->path =
			arena_strdup(&paths->texts, path);
}

bool cgroup_paths_load(struct cgroup_paths *paths, const struct perfdata *file,
		       const struct index *index, struct error *err)
{
	SCOPED(record_walk) walk = record_walk_of(&file->records, file->data, file->swapped);
	struct record record;

	while (index->record_counts[PERF_RECORD_CGROUP] && record_walk_next(&walk, &record))
		if (record.type == PERF_RECORD_CGROUP)
			add_cgroup(paths, file, &record);
	return record_walk_check(&walk, err);
}

const char *cgroup_paths_find(const struct cgroup_paths *paths, uint64_t id)
{
	const struct cgroup *cgroup = HASH_FIND(&paths->by_id, struct cgroup, &id);

	return cgroup ? cgroup->path : NULL;
}

void cgroup_paths_fini(struct cgroup_paths *paths)
{
	hash_table_fini(&paths->by_id);
	arena_fini(&paths->texts);
}
