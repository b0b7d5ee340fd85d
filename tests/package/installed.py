"""Installed from a clone, the tarball or the Debian package, memprof works without its source."""
import json
import os
import shutil
import tempfile
from pathlib import Path

import pytest

from harness import BUILD, ROOT, as_user, memprof, need, run
from sharing import need_two_cpus


@pytest.fixture(name="place", scope="module")
def fixture_place():
    with tempfile.TemporaryDirectory() as folder:
        os.chmod(folder, 0o755)
        yield Path(folder)


def make(source, *words):
    env = {name: value for name, value in os.environ.items() if not name.startswith("MAKE")}
    run("make", f"-j{os.cpu_count()}", "-C", source, "CC=cc", "CFLAGS=-O0",
        "LDFLAGS=-Wl,--build-id=0x600d600d", f"KERNEL_SRC={os.environ['MEMPROF_KERNEL_SRC']}",
        *words, env=env, timeout=1200)


@pytest.fixture(name="from_tarball", scope="module")
def fixture_from_tarball(place):
    name = "-".join(memprof("--version").stdout.split())
    run("tar", "xf", BUILD / f"{name}.tar.gz", "-C", place)
    make(place / name, "install", f"PREFIX={place}/tarball")
    make(place / name, "deb")
    package, = (place / name / "build").glob("*.deb")
    shutil.move(package, place / "memprof.deb")
    shutil.rmtree(place / name)
    return place / "tarball"


@pytest.fixture(name="from_package", scope="module")
def fixture_from_package(place, from_tarball):
    run("dpkg-deb", "--extract", place / "memprof.deb", place / "package")
    return place / "package/usr"


@pytest.fixture(name="from_clone", scope="module")
def fixture_from_clone(place):
    if not (ROOT / ".git").exists():
        pytest.skip("this is no git checkout")
    run(need("git"), "clone", "-q", ROOT, place / "checkout")
    make(place / "checkout", "install", f"DESTDIR={place}/clone")
    shutil.rmtree(place / "checkout")
    return place / "clone/usr/local"


PROGRAM = r"""
#include <pthread.h>
#include <stdlib.h>
#include <time.h>
struct pair { _Atomic long left, right; };
static void *count(void *counter)
{
    struct timespec used = { 0 };
    for (long i = 1; used.tv_sec < 1; i++) {
        ++*(_Atomic long *)counter;
        if (i % 100000 == 0)
            clock_gettime(CLOCK_THREAD_CPUTIME_ID, &used);
    }
    return 0;
}
int main(void)
{
    struct pair *pair = calloc(1, sizeof *pair);
    pthread_t other;
    pthread_create(&other, 0, count, &pair->left);
    count(&pair->right);
    return pthread_join(other, 0);
}
"""


@pytest.mark.parametrize("form", ["from_tarball", "from_package", "from_clone"])
def test_an_ordinary_user_finds_false_sharing_on_the_heap(request, place, form):
    need_two_cpus()
    program = request.getfixturevalue(form) / "bin/memprof"
    assert "Build ID: 600d600d" in run("readelf", "-n", program).stdout
    home = Path(tempfile.mkdtemp(dir=place))
    (home / "pair.c").write_text(PROGRAM)
    run("cc", "-O2", "-g", "-pthread", "pair.c", "-o", "pair", cwd=home)
    done = run(program, "run", "--heap", "--format", "json", "--", "./pair", status=None,
               **as_user(home))
    if "perf_event_paranoid" in done.stderr and done.returncode:
        pytest.skip("this kernel does not let an ordinary user profile")
    assert done.returncode == 0, done.stderr
    line = json.loads(done.stdout)["lines"][0]
    assert line["verdict"] == "false-sharing"
    assert "pair.c:18" in [found["alloc_site"] for found in line["objects"]]


def test_the_package_depends_on_each_library_that_the_program_needs(place, from_package):
    depends = run("dpkg-deb", "--field", place / "memprof.deb", "Depends").stdout
    packages = [item.split()[0] for item in depends.split(",")]
    provided = run("dpkg-query", "--listfiles", *packages).stdout
    headers = run("readelf", "-d", from_package / "bin/memprof").stdout
    needed = [row.split("[")[1].rstrip("]") for row in headers.splitlines() if "(NEEDED)" in row]
    assert len(needed) > 5
    assert [name for name in needed if f"/{name}\n" not in provided] == []
