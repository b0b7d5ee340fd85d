"""Simulated recordings, and their samples as memprof and perf list them."""
import json

from harness import memprof, need, run, tool


def simulate(folder, source, *flags, samples=1500):
    path = folder / f"{source}.data"
    tool("simulate", source, path, "--samples", samples, *flags)
    return path


def script(path, *flags):
    return memprof("script", "-i", path, *flags).stdout.splitlines()


def script_json(path, *flags):
    return [json.loads(line) for line in script(path, "--format", "json", *flags)]


def perf_script(path, *flags):
    return run(need("perf"), "script", "-i", path, *flags).stdout.splitlines()
