"""The AArch64 tables against binutils' disassembly: of a real libc, and of random encodings."""
import json
import random
import re
import struct
from pathlib import Path

import pytest
from harness import need, run, tool

LIBC = Path("/usr/aarch64-linux-gnu/lib/libc.so.6")
ROW = re.compile(r"^ +([0-9a-f]+):\t([0-9a-f]{8}) \t([\w.]+)\t?([^/<\n]*)", re.M)
ADDRESS = re.compile(r"\[(x\d+|sp)(?:, #(-?\d+)|, ([wx]\w+)(?:, (\w+)(?: #(\d))?)?)?\](!|, .*)?$")
UPDATE = re.compile(r"(cas|swp|(ld|st)(add|clr|eor|set|[su]max|[su]min))")
EXCLUSIVE = re.compile(r"(ld|st)[al]?x[rp]")
ACCESS = re.compile(r"(ld|st)(r|ur|tr|n?p|l?[al]r|apr|[al]p?ur)(s?[bhw])?$|(ld|st)[1-4]r?$")
BYTES = {"b": 1, "h": 2, "s": 4, "w": 4, "d": 8, "x": 8, "q": 16}
BRANCH = re.compile(r"(b|bl|b\.\w+|[ct]bn?z)$")
WRITES_NO_REGISTER = re.compile(r"cmp|cmn|tst|ccm[pn]|msr|prfu?m|st|dc|ic")


def number(register):
    return 31 if register.endswith("sp") else -1 if register.endswith("zr") else int(register[1:])


def vector_bytes(name, operands):
    count = int(name[2])
    first, last = re.match(r"\{v(\d+)[^-}]*(?:-v(\d+))?", operands).groups()
    registers = int(last) - int(first) + 1 if last else operands.split("}")[0].count("v")
    lanes, element = re.search(r"\.(\d*)(\w)", operands).groups()
    whole = lanes and not name.endswith("r")
    return registers * int(lanes) * BYTES[element] if whole else count * BYTES[element]


def size_of(name, operands):
    if operands.startswith("{"):
        return vector_bytes(name, operands)
    data = operands.split(", ")[1 if re.match(r"stl?x", name) else 0]
    each = 4 if name.endswith("sw") else BYTES[name[-1] if name[-1] in "bh" else data[0]]
    return 2 * each if re.match(r"casp|(ld|st)(n|[al]?x)?p", name) else each


def check_access(name, operands, ours):
    update, loads = bool(UPDATE.match(name)), name.startswith("ld")
    atomic = update or bool(EXCLUSIVE.match(name))
    assert ours["access"] == [size_of(name, operands), update or loads, update or not loads, atomic]
    if not (found := ADDRESS.search(operands)):
        assert ours["address"][5] % 2**64 == int(operands.split()[-1], 16)
        return
    base, offset, index, extend, shift, write_back = found.groups()
    assert ours["address"][0] == number(base) and ours["address"][5] == int(offset or 0)
    assert ours["address"][1] == (number(index) if index else -1)
    if index:
        assert ours["address"][2:5] == [32 if index[0] == "w" else 64,
                                        (extend or "").startswith("s"), 1 << int(shift or 0)]
    if write_back:
        assert ours["changes"] >> number(base) & 1
    if write_back and "x" not in write_back:
        assert ours["value"][5] == int(offset or write_back.strip(", #"))


def changed_registers(name, operands):
    registers = re.findall(r"\b(?:[wx]\d+|[wx]zr|w?sp|[bhsdqvzp]\d+)\b", operands.split("[")[0])
    if re.match(r"casp|ld(n|a?x)?p", name):
        registers = registers[:2]
    elif UPDATE.match(name) and not name.startswith("cas"):
        registers = registers[1:2]
    elif WRITES_NO_REGISTER.match(name) and not EXCLUSIVE.match(name):
        registers = []
    else:
        registers = registers[:1]
    return [number(r) for r in registers if re.fullmatch(r"[wx]\d+|w?sp", r)]


def check(name, operands, ours):
    """Returns whether the instruction accesses memory."""
    accesses = bool(UPDATE.match(name) or EXCLUSIVE.match(name) or ACCESS.match(name))
    accesses &= not re.match(r"[zp]\w", operands)  # SVE has no fixed size
    assert ("access" in ours) == accesses
    if accesses:
        check_access(name, operands, ours)
    if BRANCH.match(name):
        assert ours["opaque"] and ours["target"] == int(operands.split()[-1], 16)
    if not ours["opaque"]:
        assert all(ours["changes"] >> n & 1 for n in changed_registers(name, operands))
    if sums := name in ("add", "sub") and re.fullmatch(r"[xs]\w+, (\w+), #(\w+)", operands):
        amount = int(sums[2], 16) * (1 if name == "add" else -1)
        assert (ours["value"][0], ours["value"][5]) == (number(sums[1]), amount)
    return accesses


def count_agreeing_accesses(*objdump_words):
    text = run(need("aarch64-linux-gnu-objdump"), *objdump_words).stdout
    rows = list({row[1]: row for row in ROW.findall(text) if row[2] != ".inst"}.values())
    answers = tool("decode_arm64", input="".join(f"{row[0]} {row[1]}\n" for row in rows))
    accesses = 0
    for row, answer in zip(rows, json.loads(f"[{','.join(answers.stdout.splitlines())}]")):
        try:
            accesses += check(row[2], row[3].strip(), answer)
        except (AssertionError, LookupError) as error:
            pytest.fail(f"{row}: {answer}: {error}")
    return accesses


def test_every_instruction_of_libc():
    if not LIBC.exists():
        pytest.skip("libc6-arm64-cross is not installed")
    assert count_agreeing_accesses("-d", LIBC) > 10000


def test_random_loads_stores_and_atomics(tmp_path):
    dice = random.Random(1)
    words = [dice.getrandbits(32) & ~(1 << 25) | 1 << 27 for _ in range(20000)]
    # Exclusives and vector structures need fixed bits that chance would rarely give.
    words += [word | 0x7C00 | dice.choice([0, 0x1F0000]) for word in words[:5000]]
    words += [word & 0x40C0FFFF | dice.choice([0x0C, 0x0D]) << 24 for word in words[:2000]]
    (tmp_path / "words").write_bytes(struct.pack(f"<{len(words)}I", *words))
    assert count_agreeing_accesses("-D", "-b", "binary", "-m", "aarch64", tmp_path / "words") > 5000
