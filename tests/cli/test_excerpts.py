"""The source around an access, as the HTML page shows it."""
import os

import pytest
from harness import memprof
from program import HEAP, build, record


@pytest.fixture(scope="module")
def story(tmp_path_factory):
    """A recording of two functions whose DWARF points at files that the tests make."""
    folder = tmp_path_factory.mktemp("excerpts")
    source = folder / "main.c"
    source.write_text(f'#line 30 "{folder}/shown.c"\nint main(void) {{ return 0; }}\n'
                      f'#line 1 "{folder}/password"\nvoid other(void) {{}}\n')
    program = build(folder / "main", source=source)
    (folder / "password").write_text("swordfish\n")
    record(folder / "perf.data", program.mappings(),
           [(program.symbols["main"], HEAP), (program.symbols["other"], HEAP + 8)])
    return folder


@pytest.fixture
def shown(story):
    (story / "shown.c").unlink(missing_ok=True)
    return story / "shown.c"


def page(story):
    return memprof("c2c", "report", "-i", story / "perf.data", "--show-all",
                   "--format", "html").stdout


def test_ten_lines_on_each_side_are_shown(story, shown):
    shown.write_text("".join(f"row_{i}_\tend\r\n" for i in range(1, 60)))
    os.utime(shown, (1, 1))
    text = page(story)
    assert [i for i in range(1, 60) if f"row_{i}_ end" in text] == list(range(20, 41))
    assert "newer than the binary" not in text
    os.utime(shown, (2 ** 32, 2 ** 32))
    assert "newer than the binary" in page(story)


def test_a_file_that_has_lost_the_line_is_not_shown(story, shown):
    shown.write_text("short\n" * 25)
    assert "has changed since the build" in page(story)


@pytest.mark.parametrize("make", [os.mkfifo, lambda path: path.symlink_to("password")])
def test_only_source_files_are_read(story, shown, make):
    make(shown)
    text = page(story)
    assert "swordfish" not in text and "shown.c is not a source file" in text
