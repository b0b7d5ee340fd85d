"""Records programs whose sharing is known, at -O0 and -O2, plain and padded, and scores them."""
import argparse
import platform
import sys
import tempfile
from pathlib import Path

from sharing import FALSE, TRUE, build, fault, record

# The program and its options; the verdict; the verdict once it is padded.
CASES = [
    ("atomic_counters", FALSE, None),
    ("atomic_counters -u", FALSE, None),
    ("atomic_counters -t8", FALSE, None),
    ("atomic_counters -t64 -u -s2", FALSE, None),
    ("atomic_counters -b", FALSE, None),
    ("atomic_counters -f", None, None),
    ("shared_memory -f", FALSE, None),
    ("plain_counters", FALSE, None),
    ("plain_counters -t8 -u", FALSE, None),
    ("byte_counters", FALSE, None),
    ("byte_counters -t64 -s3", FALSE, None),
    ("stop_flag", FALSE, None),
    ("stop_flag -t64", FALSE, None),
    ("counted_if", FALSE, None),
    ("either_member", FALSE, None),
    ("leaf_function", FALSE, None),
    ("buried_store", FALSE, None),
    ("vector_stores", FALSE, None),
    ("library_stores", FALSE, None),
    ("cheap_writer", FALSE, None),
    ("pointer_chase", FALSE, None),
    ("heap_sums", FALSE, None),
    ("lock_neighbour", FALSE, None),
    ("tls_neighbour", FALSE, None),
    ("late_phase", FALSE, None),
    ("loaded_later", FALSE, None),
    ("worker_objects -t4", FALSE, None),
    ("changing_slots", FALSE, None),
    ("wide_table", FALSE, None),
    ("changing_total", TRUE, TRUE),
    ("state_word", TRUE, TRUE),
    ("true_beside_false", TRUE, TRUE),
    ("one_counter", TRUE, TRUE),
    ("one_counter -t64 -u", TRUE, TRUE),
    ("one_counter -b", TRUE, TRUE),
    ("one_mutex", TRUE, TRUE),
    ("vector_overlap", TRUE, TRUE),
    ("lucky_neighbours", None, None),
    ("rare_writer", None, None),
    ("seldom_counted", None, None),
    ("read_only", None, None),
    ("taking_turns", None, None),
    ("own_link", None, None),
    ("tls_private", None, None),
    ("array_parts", None, None),
] + [("generated_code", FALSE, None)] * (platform.machine() == "x86_64")


def score(command, flags, wanted, folder, source):
    name, *options = command.split()
    path = folder / "perf.data"
    ranges = record(path, build(name, folder, *flags), *options, flags=["--source", source])
    problem = fault(path, ranges, wanted)
    if problem:
        print(f"FAIL {command} {' '.join(flags)}: {problem}", flush=True)
    return not problem


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", help="only these programs")
    parser.add_argument("--levels", default="O0,O2")
    parser.add_argument("--source", default="soft")
    args, results = parser.parse_args(), []
    with tempfile.TemporaryDirectory() as folder:
        for command, plain, padded in CASES:
            if args.names and command.split()[0] not in args.names:
                continue
            for level in args.levels.split(","):
                results += [score(command, [f"-{level}"], plain, Path(folder), args.source),
                            score(command, [f"-{level}", "-DPADDED"], padded, Path(folder),
                                  args.source)]
    print(f"{sum(results)} of {len(results)} right")
    sys.exit(not results or not all(results))


if __name__ == "__main__":
    main()
