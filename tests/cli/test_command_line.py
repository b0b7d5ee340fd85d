"""Finding a command, its help, and what a mistake is told."""
import pytest

from harness import MEMPROF, commands, memprof, run
from listings import simulate


@pytest.mark.parametrize("command", commands())
def test_every_command_has_help_with_an_example(command):
    text = memprof(*command.split(), "--help").stdout
    assert f"Usage: memprof {command} " in text and "\nExample:\n  " in text
    assert max(map(len, text.splitlines())) <= 100
    assert memprof("help", *command.split()).stdout == text


def test_version():
    assert memprof("--version").stdout.split()[0] == "memprof"


@pytest.mark.parametrize("words, message", [
    ("", "Commands:"),
    ("c2c", "c2c report"),
    ("recrod", "did you mean 'memprof record'?"),
    ("c2c reprot", "did you mean 'memprof c2c report'?"),
    ("c2c report --show-al1", "did you mean '--show-all'?"),
    ("c2c report -d pear", "did you mean 'peer'?"),
    ("c2c report -i", "--input needs a value"),
    ("c2c report --stdio=1", "--stdio takes no value"),
    ("c2c report -Y", "unknown option '-Y'"),
    ("c2c report --jobs -1", "'-1' is not a whole number"),
    ("c2c report --itrace=k", "unknown letter 'k'"),
    ("c2c report --stitch-lbr", "--stitch-lbr: memprof does not have this option"),
    ("c2c report extra", "unexpected argument 'extra'"),
])
def test_wrong_usage_is_explained(words, message):
    done = memprof(*words.split(), status=2)
    assert message in done.stderr and not done.stdout


@pytest.mark.parametrize("words", ["c2c rep", "c2c -v report", "c2c -C 0 rep"])
def test_perfs_ways_to_name_a_subcommand(tmp_path, words):
    assert "perf.data" in memprof(*words.split(), cwd=tmp_path, status=1).stderr


@pytest.mark.parametrize("redirection", [">/dev/full", ">&-"])
@pytest.mark.parametrize("words", ["--help", "--version", "help", "c2c --help", "help mem report",
                                   "info --help"])
def test_a_failed_write_is_a_failure(words, redirection):
    done = run("sh", "-c", f'exec "$0" {words} {redirection}', MEMPROF, status=1)
    assert done.stderr.count("cannot write") == 1


@pytest.mark.parametrize("words", [
    "info", "info --format json", "script", "script -D", "mem report", "mem report -D",
    "mem report --hierarchy", "mem report --format csv", "c2c report", "c2c report --stdio",
    "c2c report --format html", "inject -o -"])
def test_a_report_that_cannot_be_written_is_a_failure(tmp_path, words):
    path = simulate(tmp_path, "pebs")
    done = run("sh", "-c", f'exec "$0" {words} -i "$1" >/dev/full', MEMPROF, path, status=1)
    assert "cannot write" in done.stderr


@pytest.mark.parametrize("command, meaning", [
    ("mem record", "--clockid"), ("c2c record", "--all-kernel"), ("c2c report", "--vmlinux"),
    ("run", "--vmlinux")])
def test_k_means_what_it_does_in_each_namesake(command, meaning):
    assert f"  -k, {meaning} " in memprof(*command.split(), "--help").stdout
