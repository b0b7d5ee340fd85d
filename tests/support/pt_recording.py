"""Encodes the single-stepped run of a program as the Intel PT recording that a CPU would write.

It tells instructions apart by their opcodes in Intel's manual, and takes return addresses from the
real stack, so it shares nothing with the decoder. A tick of the TSC is a nanosecond.
"""
import os
from collections import deque, namedtuple
from struct import pack, unpack_from

from harness import tool

Step = namedtuple("Step", "ip kind to return_ip")
Maps = namedtuple("Maps", "is_exec ranges")
PREFIXES = frozenset(bytes.fromhex("262e363e64656667f0f2f3")) | frozenset(range(0x40, 0x50))
TIP, ENABLE, DISABLE, FUP = 0x0D, 0x11, 0x01, 0x1D
PSB = bytes.fromhex("0282") * 8
PT_TYPE, CONFIG_MTC, CONFIG_TSC, CONFIG_NO_COMPRESSION = 8, 1 << 9, 1 << 10, 1 << 11
FEATURE_CPUID, GRACEMONT, SOURCE_HITM = 9, b"GenuineIntel,6,190,0", 6
TICKS_PER_MTC = 400  # 8 periods of a crystal clock that is 50 times slower than the TSC


def classify(code):
    """The kind of an instruction, and its length if it is a conditional branch."""
    start = next((at for at in range(6) if code[at] not in PREFIXES), 6)
    first, second = code[start:start + 2]
    if 0x70 <= first <= 0x7F or 0xE0 <= first <= 0xE3:
        return "jcc", start + 2
    if first == 0x0F:
        return ("jcc", start + 6) if second >> 4 == 8 else ({5: "syscall"}.get(second), 0)
    if first == 0xFF:
        return {2: "call*", 4: "jmp*"}.get(second >> 3 & 7), 0
    return {0xE8: "call", 0xE9: "jmp", 0xEB: "jmp", 0xC2: "ret", 0xC3: "ret"}.get(first), 0


def code_ranges(text):
    rows = (line.split() for line in text.decode().splitlines())
    return {(*(int(end, 16) for end in row[0].split("-")), int(row[2], 16), row[5])
            for row in rows if "x" in row[1] and row[5:] and row[5] != "[vsyscall]"}


def single_step(folder, *command):
    """A Step for each instruction, and Maps. `to` is 0 where no branch was taken."""
    tool("log_steps", folder / "steps", *command, timeout=900, env={})
    log, at, run, waiting, kinds = (folder / "steps").read_bytes(), 0, [], None, {}
    while at < len(log):
        ip, value, code = unpack_from("<QQ8s", log, at)
        at += 24
        if not ip:
            run.append(Maps(bool(code[0]), code_ranges(log[at:at + value])))
            at += value
            continue
        if waiting:
            position, source, kind, length = waiting
            if ip == source and not kind:  # the next round of a string instruction
                continue
            taken = kind and kind != "syscall" and ip != source + length or kind == "jmp"
            run[position] = Step(source, kind, ip if taken else 0,
                                 value if kind in ("call", "call*") else 0)
        if code not in kinds:
            kinds[code] = classify(code)
        waiting = (len(run), ip, *kinds[code])
        run.append(Step(ip, waiting[2], 0, 0))
    return run


def steps_of(run):
    return [step for step in run if isinstance(step, Step)]


def with_callers(run):
    """Each step with its return addresses, innermost first."""
    stack = ()
    for step in run:
        if isinstance(step, Maps):
            stack = () if step.is_exec else stack
            continue
        yield step, stack
        if step.return_ip:
            stack = (step.return_ip, *stack)
        elif step.kind == "ret" and step.to in stack:
            stack = stack[stack.index(step.to) + 1:]


class Cpu:
    """One stream of packets."""

    def __init__(self, recording):
        self.recording, self.out = recording, bytearray()
        self.bits, self.deferred, self.returns = [], [], deque(maxlen=64)
        self.last_ip, self.psb_at, self.mtc = 0, None, 0

    def flush(self):
        """Bits that wait precede any other packet but a deferred target."""
        if self.bits:
            word = int("1" + "".join(map(str, self.bits)), 2)
            self.out += (b"\x02\xa3" + word.to_bytes(6, "little") if len(self.bits) > 6
                         else bytes([word << 1]))
        deferred, self.bits, self.deferred = self.deferred, [], []
        for ip in deferred:
            self.put_ip(TIP, ip)

    def put(self, packet):
        self.flush()
        self.out += packet

    def put_ip(self, opcode, ip):
        self.flush()
        changed = ip ^ self.last_ip
        form, size = (1, 2) if changed < 1 << 16 else (2, 4) if changed < 1 << 32 else (3, 6)
        self.put(bytes([opcode | form << 5]) + ip.to_bytes(8, "little")[:size])
        self.last_ip = ip

    def put_bit(self, taken):
        self.bits.append(int(taken))
        if len(self.bits) == self.recording.bits_per_packet:
            self.flush()

    def put_time(self):
        now = self.recording.now
        if self.recording.config & CONFIG_TSC:
            self.put(pack("<Q", now << 8 | 0x19))
        if self.recording.config & CONFIG_MTC:
            self.put(b"\x02\x73" + pack("<HBH", now // 50 & 0xFFFF, 0, now % 50))
            self.mtc = now // TICKS_PER_MTC

    def put_psb(self, ip):
        self.put(PSB)
        self.psb_at, self.last_ip = len(self.out), 0
        self.returns.clear()
        self.put_time()
        self.put(b"\x99\x01")
        if ip:
            self.put_ip(FUP, ip)
        self.put(b"\x02\x23")

    def enable(self, ip):
        if self.psb_at is None:
            self.put_psb(0)
        else:
            self.put_time()
        self.put_ip(ENABLE, ip)

    def interrupt(self, ip):
        self.put_ip(FUP, ip)
        self.put(bytes([DISABLE]))

    def execute(self, step):
        recording = self.recording
        if len(self.out) - self.psb_at > recording.psb_bytes:
            self.put_psb(step.ip)
        if recording.config & CONFIG_MTC and recording.now // TICKS_PER_MTC > self.mtc:
            self.mtc = recording.now // TICKS_PER_MTC
            self.put(bytes([0x59, self.mtc & 0xFF]))
        if step.kind == "jcc":
            self.put_bit(step.to != 0)
        elif step.kind == "syscall":
            self.put(bytes([DISABLE]))
        elif step.kind == "ret":
            expected = self.returns.pop() if self.returns else 0
            if expected == step.to and not recording.config & CONFIG_NO_COMPRESSION:
                self.put_bit(True)
            else:
                self.put_ip(TIP, step.to)
        elif step.kind in ("call*", "jmp*"):
            if self.bits and recording.defers_targets:
                self.deferred.append(step.to)
            else:
                self.put_ip(TIP, step.to)
        if step.return_ip:
            self.returns.append(step.return_ip)

    def put_pebs(self, step, next_ip, address):
        """The block that follows an access: registers, basic information, memory."""
        groups = {1: {1: next_ip}, 4: {0: step.ip, 1: 1, 2: self.recording.now},
                  5: {0: address, 1: SOURCE_HITM, 2: 90}}
        for group, items in groups.items():
            self.put(bytes([2, 0x63, group]))
            self.put(b"".join(pack("<BQ", item << 3 | 4, value) for item, value in items.items()))
        self.put(b"\x02\xb3" if self.recording.pebs == "fup" else b"\x02\x33")
        if self.recording.pebs == "fup":
            self.put_ip(FUP, next_ip)


def record(kind, misc, body):
    return pack("<IHH", kind, misc, 8 + len(body)) + body


def padded(text):
    return text.encode().ljust(len(text.encode()) // 8 * 8 + 8, b"\0")


class Recording:
    """With no CPUs it has one buffer, of thread 100, as after `perf record --per-thread`.

    `pebs` adds an event that writes blocks: "fup" if an address follows each, else "plain".
    """

    def __init__(self, cpus=0, config=0, psb_bytes=2048, bits_per_packet=6, defers_targets=False,
                 pebs=None):
        self.per_cpu, self.config, self.psb_bytes, self.pebs = cpus > 0, config, psb_bytes, pebs
        self.bits_per_packet, self.defers_targets = bits_per_packet, defers_targets
        self.cpus = [Cpu(self) for _ in range(max(cpus, 1))]
        self.now, self.records, self.mapped = 10 ** 9, bytearray(), {}

    def side_band(self, kind, misc, body, pid, cpu, tid=None):
        self.now += 10
        self.records += record(kind, misc, body + pack("<iiQiIQ", pid, tid or pid, self.now,
                                                       cpu if self.per_cpu else -1, 0, 1))
        self.now += 10

    def switch(self, cpu, pid, out=False, tid=None):
        if self.per_cpu:
            self.side_band(14, out << 13, b"", pid, cpu, tid)

    def map(self, maps, pid, cpu):
        if maps.is_exec:
            self.mapped[pid] = set()
            self.side_band(3, 1 << 13, pack("<ii", pid, pid) + padded("stepped"), pid, cpu)
        for start, end, offset, path in sorted(maps.ranges - self.mapped[pid]):
            inode = os.stat(path).st_ino if os.path.exists(path) else 0
            self.side_band(10, 2, pack("<iiQQQIIQQII", pid, pid, start, end - start, offset, 0, 0,
                                       inode, 0, 5, 2) + padded(path), pid, cpu)
        self.mapped[pid] = maps.ranges

    def play(self, items, pid=100, cpu=0, access=None, tid=None, stops=True):
        """One time slice. `access` may give a step's data address, for a PEBS block."""
        stream, running, last = self.cpus[cpu], False, None
        self.switch(cpu, pid, tid=tid)
        for item in items:
            if isinstance(item, Maps):
                self.map(item, pid, cpu)
                continue
            if not running:
                stream.enable(item.ip)
            elif access and (address := access(last)):
                stream.put_pebs(last, item.ip, address)
            self.now += 1
            if stops and item is items[-1] and item.kind != "syscall":
                stream.interrupt(item.ip)  # the next slice starts with this step again
                break
            stream.execute(item)
            running, last = item.kind != "syscall", item
        self.switch(cpu, pid, out=True, tid=tid)

    def attr(self, kind, config, fields=0, flags=0):
        """IP, TID, TIME, ADDR, CPU and IDENTIFIER; user mode only; records have trailers."""
        return pack("<IIQQQQQ", kind, 128, config, 1, 0x1008F | fields, 0,
                    1 << 5 | 1 << 6 | 1 << 18 | flags).ljust(128, b"\0")

    def trace_info(self):
        return record(70, 0, pack("<II17Q", 1, 0, PT_TYPE, 0, 1, 0, 1, CONFIG_TSC,
                                  CONFIG_NO_COMPRESSION, 2 * self.per_cpu, 0, self.per_cpu,
                                  CONFIG_MTC, 15 << 14, 100, 2, 2, 20, 0))

    def write(self, path, chunk_bytes=1 << 22, repeats=1, dropped=(), overlap=0):
        """`dropped` has the CPU and offset of chunks to leave out. Snapshots `overlap` the next."""
        data = self.trace_info() + self.records
        for number, cpu in enumerate(self.cpus):
            cpu.flush()
            trace = (cpu.out + bytes(-len(cpu.out) % 8)) * repeats
            for at in range(0, len(trace), chunk_bytes):
                if (number, at) in dropped:
                    continue
                chunk = trace[at:at + chunk_bytes + overlap]
                who = (-1, number) if self.per_cpu else (100, -1)
                data += record(71, 0, pack("<QQQIiiI", len(chunk), at, self.now, number, *who, 0))
                data += chunk
        attrs = [self.attr(PT_TYPE, self.config | 3 << 14, flags=self.per_cpu << 26)]
        if self.pebs:  # mem-loads with weight and source; precise, and to the AUX area
            attrs.append(self.attr(4, 0x05D0, 0xC000, 3 << 15 | 1 << 31))
        ids = b"".join(pack("<Q", 1 + number) for number in range(len(attrs)))
        table = b"".join(attr + pack("<QQ", 104 + 8 * n, 8) for n, attr in enumerate(attrs))
        start = 104 + len(ids)
        end, cpuid = start + len(table) + len(data), pack("<I64s", 64, GRACEMONT)
        path.write_bytes(b"PERFILE2" + pack("<9Q24x", 104, 144, start, len(table),
                                            start + len(table), len(data), 0, 0, 1 << FEATURE_CPUID)
                         + ids + table + data + pack("<QQ", end + 16, len(cpuid)) + cpuid)
        return path


def slices(run, length):
    """Cuts a run for Recording.play. An interrupted step ends one slice and starts the next."""
    start = 0
    while start < len(run) - 1:
        end = min(start + length, len(run) - 1)
        while end < len(run) - 1 and (isinstance(run[end], Maps) or run[end].kind == "syscall"):
            end += 1
        yield run[start:end + 1]
        start = end
