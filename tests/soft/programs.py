"""Real programs to measure the software sampler on, and text for them to work on."""
import random
import sys

COUNT_WORDS = """
import collections, json, re, sys
text = open(sys.argv[1]).read()
counts = collections.Counter(word.upper() for word in re.findall(r"\\w+", text))
print(len(json.dumps(sorted(counts.items()))))
"""


def write_text(path, megabytes):
    """Lines of made-up words, whose frequencies fall off as those of a language do."""
    dice = random.Random(1)
    words = ["".join(dice.choices("etaoinshrdlucmfw", k=dice.randint(2, 10))) for _ in range(30000)]
    chosen = dice.choices(words, [1 / rank for rank in range(1, len(words) + 1)],
                          k=int(megabytes * 150000))
    path.write_text("".join(" ".join(chosen[at:at + 6]) + "\n" for at in range(0, len(chosen), 6)))
    return path


def single_threaded(folder, scale=1):
    """Commands that take about @scale seconds and print next to nothing."""
    small, large = write_text(folder / "small", 2 * scale), write_text(folder / "large", 16 * scale)
    return {
        "xz": ["xz", "-T1", "-kf", small],
        "sort": ["sort", "--parallel=1", "-o", "/dev/null", large, large, large],
        "python3": [sys.executable, "-c", COUNT_WORDS, large],
    }
