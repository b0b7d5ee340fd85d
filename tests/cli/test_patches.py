"""Patches for changes that are given, not recorded. Each must apply, build without a warning and
keep the program's output, under ASan and UBSan; where that is in doubt, there must be none."""
import os
import re

import pytest
from harness import need, run, tool

CHECKED = ["-Wall", "-Wextra", "-Werror", "-g", "-fsanitize=address,undefined",
           "-fno-sanitize-recover", "-pthread", "-o", "program"]
BUILDS = {"c": ["cc", "-std=gnu11", *CHECKED], "c++": ["c++", "-std=c++17", *CHECKED],
          "go": ["go", "build", "-o", "program"],
          "rust": ["rustc", "--edition", "2021", "-D", "warnings", "-o", "program"]}
MAIN = {"c": "main.c", "c++": "main.cc", "go": "main.go", "rust": "main.rs"}
PRODUCERS = {"c": "GNU C17 12.2.0", "c++": "GNU C++17 12.2.0"}
HERE = "/*here*/"


class Program:
    """Sources in a folder. A comment marks the line that the debug information would name."""

    def __init__(self, folder, language, sources):
        self.folder, self.language = folder, language
        self.sources = sources if isinstance(sources, dict) else {MAIN[language]: sources}
        for name, text in self.sources.items():
            (folder / name).parent.mkdir(exist_ok=True)
            (folder / name).write_bytes(text.replace(HERE, "").encode())

    def text(self, name=None):
        return (self.folder / (name or MAIN[self.language])).read_bytes().decode()

    def ask(self, change, status, **settings):
        kind, *names = change.split()
        name = next((name for name, text in self.sources.items() if HERE in text), "")
        line = self.sources[name].split(HERE)[0].count("\n") + 1 if name else 0
        env = {**os.environ, "PRODUCER": PRODUCERS.get(self.language, ""), **settings}
        return tool("patch_sources", self.language, kind, name, line, *names, cwd=self.folder,
                    status=status, text=False, env=env)

    def refusal(self, change, **settings):
        done = self.ask(change, 3, **settings)
        assert not done.stdout
        return done.stderr.decode()

    def apply(self, change, **settings):
        """Returns the notes."""
        done = self.ask(change, 0, **settings)
        # Only undoing it reads the line numbers of the new side.
        for way in [], ["--reverse", "--dry-run"]:
            applied = run(need("patch"), "--binary", "--fuzz=0", "-p1", *way, input=done.stdout,
                          text=False, cwd=self.folder)
            assert b"offset" not in applied.stdout
        return done.stderr.decode()

    def output(self, *flags):
        compiler, *words = BUILDS[self.language]
        units = [name for name in self.sources if name.endswith((".c", ".cc", ".go", "main.rs"))]
        env = {**os.environ, "ASAN_OPTIONS": "detect_leaks=0"}
        run(need(compiler), *words, *flags, *units, cwd=self.folder)
        return run("./program", cwd=self.folder, env=env).stdout

    def fix(self, change, *flags, **settings):
        """Patches a program whose first line of output must stay, and returns the other lines."""
        before = self.output(*flags).splitlines()
        self.notes = self.apply(change, **settings)
        after = self.output(*flags).splitlines()
        assert after[0] == before[0]
        return after[1:]


HEADERS = "#include <stddef.h>\n#include <stdio.h>\n#include <stdlib.h>\n#include <string.h>\n"
SLOT = HEADERS + f"typedef struct slot {{{HERE}\n\tlong hits;\n\tlong misses;\n}} slot_t;\n"


def with_main(body, before=""):
    return (SLOT + before + "int main(int count, char **words)\n{\n\t(void)words;\n\tcount += 4;\n"
            + body + "\n\treturn 0;\n}\n")


USE = """
    for (int i = 0; i < count; i++)
        p[i].misses = i;
    printf("%ld\\n%zu\\n", p[count - 1].misses, (size_t)p % 64 + sizeof *p);"""


def test_members_of_one_declaration_keep_their_initializers(tmp_path):
    program = Program(tmp_path, "c", HEADERS + f"""struct port {{{HERE}
  const char *name;
  volatile long sent, received, /* all */ *other, last;
}} port = {{ "eth0", 1, 2, NULL, 3 }};
int main(void)
{{
  printf("%ld %ld %ld\\n%zu %zu %zu\\n", port.sent, port.received, port.last,
         offsetof(struct port, received), offsetof(struct port, other), sizeof port);
}}
""")
    assert program.fix("members port name sent +received other last") == ["64 72 128"]
    assert ("  volatile long sent;\n  alignas(64) volatile long received; /* all */ "
            "volatile long *other, last;\n") in program.text()
    assert program.text().startswith("#include <stdalign.h>\n#include <stddef.h>\n")


@pytest.mark.parametrize("start, newline, end", [("", "\r\n", "\r\n"), ("\ufeff", "\n", ""),
                                                 ("\ufeff", "\r\n", "")])
def test_a_file_keeps_the_form_it_was_saved_in(tmp_path, start, newline, end):
    source = with_main("slot_t *p = calloc(count, sizeof *p);" + USE).rstrip("\n")
    program = Program(tmp_path, "c", {"my é.c": start + source.replace("\n", newline) + end})
    assert program.fix("type slot hits misses") == ["64"]
    text = program.text("my é.c")
    assert text.startswith(start + "#include <stdalign.h>") and text.endswith("}" + end)
    assert set(re.findall("\r?\n", text)) == {newline}


def test_a_change_on_a_last_line_without_an_end(tmp_path):
    program = Program(tmp_path, "c", f"int main(void) {{ return 0; }}\nlong a, b;{HERE}")
    program.apply("variable b")
    assert program.text() == ("#include <stdalign.h>\nint main(void) { return 0; }\n"
                              "long a;\nalignas(64) long b;")


WRAPPER = """static void *zeroed(size_t size)
{
    void *block = NULL;
    if (!(block = malloc(size)))
        abort();
    return memset(block, 0, size);
}
static void *many(size_t count, size_t size) { return zeroed(count * size); }
"""


@pytest.mark.parametrize("allocation, before", [
    ("slot_t *p = malloc(count * sizeof(slot_t));", ""),
    ("struct slot *p; p = (struct slot *)malloc(sizeof(struct slot) * count + 3);", ""),
    ("slot_t *p = calloc(count, sizeof p[0]); if (p[2].hits) abort();", ""),
    ("size_t size = count * sizeof(slot_t); void *raw = malloc(size); memset(raw, 0, size);"
     "slot_t *p = raw;", ""),
    ("slot_t *p = malloc(sizeof *p); p->hits = 7; p = realloc(p, count * sizeof *p);"
     "if (p->hits != 7) abort();", ""),
    ("slot_t *p = aligned_alloc(16, count * sizeof *p);", ""),
    ("slot_t *p = on(count * sizeof *p, 8);", "static void *on(size_t size, size_t unit)\n"
     "{ void *block; return posix_memalign(&block, unit, size) ? NULL : block; }\n"),
    ("free(many(3, 1)); slot_t *p = many(count, sizeof *p); if (p[4].hits) abort();", WRAPPER),
    ("struct table *t = malloc(sizeof *t + count * sizeof t->slots[0]); slot_t *p = t->slots;",
     "struct table { char tag; slot_t slots[]; };\n"),
    ("outer_p o = malloc(sizeof *o); slot_t *p = o->in.all;",
     "typedef struct { int id; struct { slot_t all[5]; } in; } *outer_p;\n"),
    ("static _Alignas(16) slot_t all[5]; slot_t *p = all; count = sizeof all / sizeof all[0];", ""),
])
def test_allocations_follow_the_alignment(tmp_path, allocation, before):
    program = Program(tmp_path, "c", with_main(allocation + USE, before))
    assert program.fix("type slot hits misses") == ["64"]
    assert ("other callers" in program.notes) == ("static void *" in before)


def test_c99_has_no_aligned_alloc(tmp_path):
    program = Program(tmp_path, "c", with_main("slot_t *p = malloc(count * sizeof *p);" + USE))
    assert program.fix("type slot hits misses", "-std=gnu99", PRODUCER="GNU C99 12") == ["64"]


def test_allocations_in_files_that_never_name_the_type(tmp_path):
    program = Program(tmp_path, "c", {
        "slot.h": f"#ifndef SLOT_H\n#define SLOT_H\n\n/* One each. */\nstruct slot {{{HERE}\n"
                  "\tlong hits;\n};\nstruct pool { struct slot *items; };\n#endif\n",
        "lib/memory.c": "#include <stdlib.h>\nvoid *\nxmalloc(size_t size)\n{\n"
                        "\treturn malloc(size);\n}\n",
        "lib/grow.c": '#include <stddef.h>\n#include "../slot.h"\nvoid *xmalloc(size_t);\n'
                      "void fill(struct pool *p) { p->items = xmalloc(3 * sizeof *p->items); }\n",
        "lib/other.c": "#include <stdlib.h>\nstruct bag { char *items; };\n"
                       "void pack(struct bag *b) { b->items = malloc(5); }\n",
        "main.c": '#include <stdio.h>\n#include "slot.h"\nvoid fill(struct pool *);\n'
                  "int main(void) { struct pool p; fill(&p); p.items[2].hits = 1;\n"
                  '\tprintf("ok\\n%zu\\n", (size_t)p.items % 64 + sizeof *p.items); }\n'})
    assert program.fix("type slot hits") == ["64"]
    assert program.text("lib/other.c") == program.sources["lib/other.c"]
    assert "#define SLOT_H\n#include <stdalign.h>\n\n/* One each. */" in program.text("slot.h")


@pytest.mark.parametrize("body, before, reason", [
    ("slot_t *p = malloc(16 * count);", "", "size that will not grow"),
    ("slot_t *p = alloca(count * sizeof *p);", "", "source is not here"),
    ("slot_t *p = pool_take(count * sizeof *p);", "", "source is not here"),
    ("static char bytes[999]; slot_t *p = (slot_t *)bytes;", "", "own making"),
    ("char *raw = malloc(999); slot_t *p = (void *)(raw + 8);", "", "own making"),
    ("slot_t *p = take(sizeof *p);",
     "void *take(size_t n) { char *b = malloc(n + 8); return b + 8; }\n", "cannot be followed"),
    ("slot_t *p = take(sizeof *p);",
     "void *take(size_t n) { char *b = malloc(n + 8); b += 8; return b; }\n", "cannot be followed"),
    ("slot_t *p = MAKE(slot_t);", "#define MAKE(T) malloc(sizeof(T))\n", "macro"),
    ("slot_t *p; GROW(p, 3);", "#define GROW(p, n) p = calloc(n, sizeof *p)\n", "macro"),
    ("slot_t *p = g_new(slot_t, 3);", "", "size that will not grow"),
    ("void *p = malloc(BYTES);", "#define BYTES sizeof(struct slot)\n", "macro"),
    ("config.size = sizeof(slot_t);", "", "cannot be followed"),
    ("", '_Static_assert(sizeof(slot_t) == 16, "");\n', "asserts"),
    ("", "struct wire { char tag; slot_t slot; } __attribute__((packed));\n", "packed"),
    ("slot_t *p = aligned_alloc(unit, sizeof *p);", "", "may be less"),
])
def test_no_patch_where_an_allocation_is_in_doubt(tmp_path, body, before, reason):
    program = Program(tmp_path, "c", with_main(body, before))
    assert reason in program.refusal("type slot hits misses")


@pytest.mark.parametrize("source, reason", [
    (f"struct __attribute__((packed)) s {{ long a, b; }};{HERE}\n", "packed"),
    (f"typedef struct {{ long a, b; }} PACKED s;{HERE}\n", "packed"),
    (f"#pragma pack(push, 4)\nstruct s {{ long a, b; }};{HERE}\n#pragma pack(pop)\n", "packed"),
    (f"#define PAIR(n) struct n {{ long a, b; }}\nPAIR(s);{HERE}\n", "a macro declares it"),
    (f"#define B long b;\nstruct s {{ long a;{HERE}\nB\n}};\n", "a macro declares it"),
    (f"struct s {{ long a;{HERE}\nHEAD\nlong b; }};\n", "without its macros"),
    (f"struct s {{ long a; MEMBER(long, b); }};{HERE}\n", "a macro declares it"),
    (f"{HERE}\nstruct s {{ long a, b; }};\n", "source has changed"),
    ({"a.c": f"struct s {{ long a, b; }};{HERE}\n", "b.c": "struct s { long a, b; };\n"},
     "defined again at b.c:1"),
])
def test_no_patch_for_a_declaration_in_doubt(tmp_path, source, reason):
    assert reason in Program(tmp_path, "c", source).refusal("members s a +b")


@pytest.mark.parametrize("member", ["long b GUARD;", "size_t b GUARD;", "volatile long b[2] GUARD;",
                                    "long b GUARD_BY(a);"])
def test_a_macro_after_the_name(tmp_path, member):
    program = Program(tmp_path, "c", HEADERS + "#define GUARD\n#define GUARD_BY(x)\n"
                      f"struct s {{ long a GUARD; {member} }};{HERE}\nint main(void)\n"
                      '{ printf("\\n%zu\\n", offsetof(struct s, b)); }\n')
    assert program.fix("members s a +b") == ["64"]


def test_a_pragma_that_has_ended_packs_nothing(tmp_path):
    program = Program(tmp_path, "c", "#pragma pack(push, 1)\n#pragma pack(pop)\n"
                                     f"struct s {{ long a; long b; }};{HERE}\n")
    program.apply("members s a +b")
    assert "long a; alignas(64) long b;" in program.text()


def test_no_patch_outside_the_folder_or_for_a_newer_source(tmp_path):
    (tmp_path / "project").mkdir()
    source = f"struct s {{ long a, b; }};{HERE}\n"
    outside = Program(tmp_path / "project", "c", {"../s.h": source})
    assert "outside the current folder" in outside.refusal("members s a +b")
    (tmp_path / "project/link.h").symlink_to("../s.h")
    outside.sources = {"link.h": source}
    assert "outside the current folder" in outside.refusal("members s a +b")
    outside.sources = {"/usr/include/stdio.h": source}
    assert "system header" in outside.refusal("members s a +b")
    inside = Program(tmp_path / "project", "c", source)
    written = (tmp_path / "project/main.c").stat().st_mtime_ns
    assert "changed since" in inside.refusal("members s a +b", BUILT_NS=str(written - 1))
    inside.apply("members s a +b", BUILT_NS=str(written))


def test_data_that_is_written_out_gets_a_warning(tmp_path):
    program = Program(tmp_path, "c", with_main("slot_t s = {0}; fwrite(&s, sizeof s, 1, stdout);"))
    assert "main.c:13 passes the data to fwrite()" in program.apply("type slot hits misses")


def test_one_block(tmp_path):
    program = Program(tmp_path, "c", with_main(
        f"long *p = calloc(3, sizeof *p);{HERE}\n"
        'printf("%ld\\n%zu\\n", p[2], (size_t)p % 64);').replace(HERE, "", 1))
    assert program.fix("block p") == ["0"]


COUNTS = HEADERS + f"""#include <pthread.h>
static volatile long counts[4] = {{ 0 }};{HERE}
static void *work(void *own)
{{
    long *count = own;
    __atomic_fetch_add(count, 1, __ATOMIC_RELAXED);
    STEP;
    return NULL;
}}
int main(void)
{{
    pthread_t thread;
    memset((void *)counts, 0, sizeof counts);
    for (size_t i = 0; i < sizeof counts / sizeof counts[0]; i++) {{
        pthread_create(&thread, NULL, work, (void *)&counts[i]);
        pthread_join(thread, NULL);
        counts[counts[i] - 1] += i;
    }}
    printf("%ld %ld\\n", counts[0], counts[3]);
    {{ long counts[2] = {{ 1, 2 }}; (void)counts[1]; }}
}}
"""


def test_an_array_of_numbers_gets_a_struct(tmp_path):
    program = Program(tmp_path, "c", COUNTS.replace("STEP", "*count += 1"))
    program.fix("elements counts")
    assert "struct counts_slot { alignas(64) volatile long value; } counts[4]" in program.text()


@pytest.mark.parametrize("step", ["count[1] = 0", "count++", "*(count + 1) = 0", "use(count)",
                                  "use(counts)", "size_t n = sizeof counts / sizeof(long)"])
def test_no_struct_for_elements_that_are_stepped_through(tmp_path, step):
    assert "side by side" in Program(tmp_path, "c", COUNTS.replace("STEP", step)).refusal(
        "elements counts")


def test_rows_get_a_struct(tmp_path):
    program = Program(tmp_path, "c", HEADERS + f"long hits[4][2];{HERE}\nint main(void)\n{{\n"
                      '\thits[1][1] = 5;\n\tprintf("%ld\\n", hits[1][1] + hits[2][0]);\n}\n')
    program.fix("elements hits")
    assert "{ alignas(64) long value[2]; } hits[4];" in program.text()


CLASS = f"""#include <atomic>
#include <cstdio>
#include <cstdlib>
#include <memory>
#include <vector>
namespace app {{
template <class T> class Stats {{{HERE}
public:
    std::atomic<T> sent{{1}}, received{{2}};
}};
struct Worker : Stats<long> {{ int id = 3; }};
}}
int main()
{{
    std::vector<app::Worker> all(3);
    auto one = std::make_unique<app::Worker>();
    auto *raw = static_cast<app::Worker *>(std::malloc(sizeof(app::Worker)));
    EXTRA
    std::printf("%ld\\n%zu\\n", all[2].received + one->id, (size_t)raw % 64 + alignof(app::Worker));
}}
"""


@pytest.mark.parametrize("change, spelt", [
    ("type app::Stats<long> sent received", "class alignas(64) Stats {"),
    ("members app::Stats<long> sent +received", "    alignas(64) std::atomic<T> received{2};")])
def test_a_class_and_what_derives_from_it(tmp_path, change, spelt):
    program = Program(tmp_path, "c++", CLASS.replace("EXTRA", ""))
    assert program.fix(change) == ["64"]
    assert spelt in program.text() and "stdalign" not in program.text()


@pytest.mark.parametrize("extra, producer, reason", [
    ("", "GNU C++14 12.2.0", "only from C++17"),
    ("char room[99]; new (room) app::Worker;", "GNU C++17 12", "memory of the program's own"),
    ("Pool<app::Worker> pool;", "GNU C++17 12", "template that may allocate"),
    ("std::vector<app::Worker, ArenaAllocator> v;", "GNU C++17 12", "template that may allocate")])
def test_no_patch_where_cxx_would_not_align(tmp_path, extra, producer, reason):
    program = Program(tmp_path, "c++", CLASS.replace("EXTRA", extra))
    assert reason in program.refusal("type app::Stats<long> sent received", PRODUCER=producer)


def test_an_unknown_standard_is_checked_by_the_compiler(tmp_path):
    program = Program(tmp_path, "c++", CLASS.replace("EXTRA", ""))
    program.fix("type app::Stats<long> sent received", PRODUCER="clang version 14")
    failed = run(need("c++"), "-std=c++14", "-fsyntax-only", "main.cc", cwd=tmp_path, status=1)
    assert "need C++17" in failed.stderr


GO = """package main

import (
\t"fmt"
\t"unsafe"
)

type lists struct {
\tname string
\t// Both are counters.
\tbusy, idle uint64
}

type table map[string][]*lists

func main() {
\tone := lists{"a", 1, 2}
\tall := table{"k": {{"b", 3, 4}, {idle: 5}}}
\tpair := [2]int{6, 7}
\tfmt.Println(one.idle, all["k"][0].busy, all["k"][1].idle, pair)
\tfmt.Println(unsafe.Offsetof(one.busy), unsafe.Offsetof(one.idle), unsafe.Sizeof(one))
}
"""


@pytest.mark.parametrize("change, layout", [("members main.lists name busy +idle", "16 88 96"),
                                            ("members main.lists name +busy idle", "80 88 96"),
                                            ("type main.lists name busy idle", "16 24 96")])
def test_go_literals_without_keys_get_them(tmp_path, change, layout):
    assert Program(tmp_path, "go", GO).fix(change) == [layout]


def test_no_patch_for_a_go_type_that_is_not_one_of_a_kind(tmp_path):
    program = Program(tmp_path, "go", {"a/main.go": GO, "b/main.go": GO})
    assert "a/main.go:8 or that at b/main.go:8" in program.refusal("type main.lists name busy idle")
    assert "name and fields" in program.refusal("type main.lists name busy gone")


RUST = """use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

#[derive(Debug, Default)]
struct Ring {
    head: AtomicU64,
    tail: AtomicU64,
}

impl Ring {
    fn new(tail: AtomicU64) -> Self {
        Self { tail, ..Default::default() }
    }
    fn tail(&self) -> &AtomicU64 {
        &self.tail
    }
}

fn main() {
    let rings = vec![Ring::new(1.into()), Ring { head: 2.into(), tail: AtomicU64::new(3) }];
    rings[0].tail().fetch_add(rings[1].head.load(Relaxed), Relaxed);
    println!("{:?} {}", rings, rings[1].tail.load(Relaxed));
    println!("{}", std::mem::size_of_val(&rings[0]));
    // more
}
"""


@pytest.mark.parametrize("change, size", [("members Ring head +tail", "128"),
                                          ("type main::Ring head tail", "64")])
def test_rust(tmp_path, change, size):
    assert Program(tmp_path, "rust", RUST).fix(change) == [size]


@pytest.mark.parametrize("old, new, reason", [
    ("#[derive(Debug, Default)]", "#[repr(packed)]", "packed"),
    ("#[derive(Debug, Default)]", "#[repr(C)]", "repr(C)"),
    ("Debug, Default", "Serialize", "derives Serialize"),
    ("// more", "let Ring { tail, .. } = ring;", "may or may not"),
    ("// more", "struct Other { tail: u8 }", "may or may not"),
    ("// more", "let n = size_of::<Ring>();", "depends on the size")])
def test_no_patch_for_rust_in_doubt(tmp_path, old, new, reason):
    assert reason in Program(tmp_path, "rust", RUST.replace(old, new)).refusal(
        "members Ring head +tail")
