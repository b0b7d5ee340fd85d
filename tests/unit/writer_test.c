// SPDX-License-Identifier: GPL-2.0-only
#include <signal.h>
#include <sys/resource.h>
#include <sys/stat.h>

#include "tests/support/scenario.h"
#include "tests/support/unit.h"
#include "util/perfdata/read/record_walk.h"
#include "util/perfdata/write/encode.h"

struct readback {
	struct perfdata file;
	struct notes notes;
	size_t counts[RECORD_TYPE_LIMIT];
	struct buffer aux;
	uint64_t unread;
};

static void readback_fini(struct readback *back)
{
	perfdata_fini(&back->file);
	notes_fini(&back->notes);
	buffer_fini(&back->aux);
}

static void read_back(struct readback *back, const char *path)
{
	struct record record;
	struct error err;

	if (!perfdata_open(&back->file, &(struct perfdata_options){ path }, &back->notes, &err))
		fail_msg("%s", err.text);
	SCOPED(record_walk) walk = record_walk_of(&back->file.records, back->file.data, false);

	while (record_walk_next(&walk, &record)) {
		back->counts[record.type % RECORD_TYPE_LIMIT]++;
		assert_true(input_read(walk.input, walk.payload.offset,
				       buffer_extend(&back->aux, walk.payload.size),
				       walk.payload.size, &err));
	}
	back->unread = walk.rest.size;
}

static void fill(struct buffer *bytes, size_t size)
{
	for (size_t i = 0; i < size; i++)
		buffer_add_u8(bytes, hash_mix(i, 1));
}

static void assert_extension(struct readback *back, enum extension_tag tag,
			     const struct buffer *wanted)
{
	SCOPED(buffer) body = { 0 };

	assert_int_equal(extension_read(&back->file, tag, 9, &body, &back->notes), 3);
	assert_int_equal(body.size, wanted->size);
	assert_memory_equal(body.bytes, wanted->bytes, body.size);
}

static void check_form(bool pipe_form, int zstd_level)
{
	SCOPED(scenario) s = { .pipe_form = pipe_form, .zstd_level = zstd_level, .line_size = 128 };
	SCOPED(readback) back = { 0 };
	SCOPED(buffer) noise = { 0 };
	struct error err;

	fill(&noise, 200003);
	struct aux_piece wrapped = { .bytes = { noise.bytes, noise.bytes + 70000 },
				     .sizes = { 70000, noise.size - 70000 } };

	writer_set_extension(scenario_writer(&s), EXTENSION_MIDR, 3, &noise);
	scenario_load(&s, .count = 9000);
	scenario_record(&s, .type = PERF_RECORD_CGROUP, .body = noise.bytes, .size = 65000);
	assert_true(writer_add_aux(scenario_writer(&s), &wrapped, &err));
	scenario_store(&s, .count = 1000);
	writer_set_extension(scenario_writer(&s), EXTENSION_HEAP, 3, &noise);
	read_back(&back, scenario_path(&s));

	assert_int_equal(back.file.form.pipe, pipe_form);
	assert_int_equal(back.file.form.compressed_records > 0, zstd_level > 0);
	assert_int_equal(back.counts[PERF_RECORD_SAMPLE], 10000);
	assert_int_equal(back.aux.size, 200008);
	assert_memory_equal(back.aux.bytes, noise.bytes, noise.size);
	assert_string_equal(back.file.events.list.items[1].name, "cpu/mem-stores/P");
	assert_int_equal(back.file.features.line_size, 128);
	assert_int_equal(back.file.features.nodes.count, 2);
	assert_extension(&back, EXTENSION_MIDR, &noise);
	assert_extension(&back, EXTENSION_HEAP, &noise);
	assert_int_equal(back.notes.list.count + back.unread, 0);
}

TEST(every_form_keeps_records_payloads_and_large_extensions)
{
	for (int form = 0; form < 4; form++)
		check_form(form & 1, form & 2);
}

TEST(a_file_without_records_is_not_taken_for_a_crash)
{
	SCOPED(scenario) s = { 0 };
	SCOPED(readback) back = { 0 };

	read_back(&back, scenario_path(&s));
	assert_false(back.file.unfinished);
}

TEST(a_killed_writer_leaves_its_records_and_early_features)
{
	SCOPED(scenario) s = { .cpuid = "AuthenticAMD,25,1,1", .zstd_level = 1 };
	SCOPED(readback) back = { 0 };
	struct error err;

	scenario_load(&s, .count = 50);
	assert_true(writer_flush(scenario_writer(&s), &err));
	read_back(&back, s.path);

	assert_true(back.file.unfinished);
	assert_int_equal(back.counts[PERF_RECORD_SAMPLE], 50);
	assert_string_equal(back.file.features.cpuid, "AuthenticAMD,25,1,1");
}

/* Offers 100 samples and a payload again and again, until the file may grow no more. */
static void write_until_full(struct scenario *s, size_t payload_size, rlim_t room)
{
	SCOPED(buffer) samples = { 0 };
	SCOPED(buffer) payload = { 0 };
	struct writer *writer = scenario_writer(s);
	struct rlimit before;
	struct error err;

	fill(&payload, payload_size);
	for (int i = 0; i < 100; i++)
		encode_sample(&samples, &s->events.list.items->attr, 0,
			      &(struct sample_record){ .id = 1 });
	struct aux_piece piece = { .bytes = { payload.bytes }, .sizes = { payload.size } };

	signal(SIGXFSZ, SIG_IGN);
	getrlimit(RLIMIT_FSIZE, &before);
	setrlimit(RLIMIT_FSIZE, &(struct rlimit){ room, before.rlim_max });
	while (writer_add_records(writer, samples.bytes, samples.size, &err) &&
	       writer_add_aux(writer, &piece, &err))
		continue;
	bool finished = writer_finish(writer, &err);

	setrlimit(RLIMIT_FSIZE, &before);
	assert_false(finished);
	assert_contains(err.text, "File too large");
}

static void check_full_disk(size_t payload_size, size_t samples, size_t payloads)
{
	SCOPED(scenario) s = { 0 };
	SCOPED(readback) back = { 0 };

	write_until_full(&s, payload_size, 100000);
	read_back(&back, s.path);

	assert_int_equal(back.unread, 0);
	assert_in_range(back.counts[PERF_RECORD_SAMPLE], samples - 50, samples + 50);
	assert_int_equal(back.aux.size, payloads * payload_size);
	assert_string_equal(back.file.features.arch, "x86_64");
}

TEST(a_full_disk_leaves_the_whole_records)
{
	check_full_disk(8, 1200, 12);
	check_full_disk(30000, 300, 2);
}

static void write_samples(const char *path, unsigned count)
{
	SCOPED(scenario) s = { .path = path };

	scenario_load(&s, .count = count);
	scenario_path(&s);
}

static size_t samples_in(const char *path)
{
	SCOPED(readback) back = { 0 };

	read_back(&back, path);
	return back.counts[PERF_RECORD_SAMPLE];
}

TEST(an_existing_file_is_kept_and_the_new_one_is_private)
{
	SCOPED(scenario) first = { 0 };
	const char *path = scenario_path(&first);
	SCOPED_FREE char *old = xasprintf("%s.old", path);
	SCOPED_FREE char *link = xasprintf("%s.link", path);
	struct stat status;

	write_samples(path, 2);
	assert_return_code(chmod(path, 0644) | symlink(path, link), 0);
	write_samples(link, 3);

	assert_int_equal(samples_in(old), 2);
	assert_int_equal(samples_in(path), 3);
	assert_true(!stat(path, &status) && (status.st_mode & 0777) == 0600);
	assert_true(!lstat(link, &status) && S_ISLNK(status.st_mode));
	unlink(old);
	unlink(link);
}

TEST(every_sample_field_is_read_back)
{
	const uint64_t words[] = { 1, 2, 3, 4, 5, 6 };
	const struct cursor two = cursor_of(words, 16, false), six = cursor_of(words, 48, false);
	const struct perf_event_attr attr = {
		.sample_type = (PERF_SAMPLE_WEIGHT_STRUCT * 2 - 1) & ~PERF_SAMPLE_WEIGHT,
		.read_format = PERF_FORMAT_ID,
		.branch_sample_type = PERF_SAMPLE_BRANCH_HW_INDEX,
		.sample_regs_user = 3,
		.sample_regs_intr = 0x3f,
	};
	const struct sample_record written = {
		.id = 7,
		.ip = 8,
		.pid = 9,
		.tid = 10,
		.cpu = 11,
		.read_values = two,
		.callchain = six,
		.raw = cursor_of("abcde", 5, false),
		.branches = six,
		.user_regs_abi = 2,
		.user_regs = two,
		.user_stack = cursor_of(words, 20, false),
		.weight = 12,
		.weight2 = 13,
		.weight3 = 14,
		.intr_regs_abi = 2,
		.intr_regs = six,
		.code_page_size = 15,
		.aux = two,
	};
	SCOPED(buffer) once = { 0 };
	SCOPED(buffer) twice = { 0 };
	struct sample_record read = { 0 };
	struct record record;

	encode_sample(&once, &attr, 0, &written);
	struct cursor in = cursor_of(once.bytes, once.size, false);

	assert_true(record_next(&in, &record) && sample_record_parse(&read, &attr, &record));
	assert_true(read.tid == 10 && read.weight3 == 14 && read.code_page_size == 15);
	assert_true(read.raw.left == 12 && read.user_stack.left == 20 && read.aux.left == 16);
	encode_sample(&twice, &attr, 0, &read);
	assert_int_equal(twice.size, once.size);
	assert_memory_equal(twice.bytes, once.bytes, once.size);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(every_form_keeps_records_payloads_and_large_extensions),
		cmocka_unit_test(a_file_without_records_is_not_taken_for_a_crash),
		cmocka_unit_test(a_killed_writer_leaves_its_records_and_early_features),
		cmocka_unit_test(a_full_disk_leaves_the_whole_records),
		cmocka_unit_test(an_existing_file_is_kept_and_the_new_one_is_private),
		cmocka_unit_test(every_sample_field_is_read_back),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
