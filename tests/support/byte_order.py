"""Turns a simulated recording into the one that a big-endian machine would have written."""
from dataclasses import replace
from struct import calcsize, pack, unpack_from

from perf_file import ATTR, EVENT_DESC, SAMPLE, PerfFile


class Swapper:
    """Rewrites little-endian fields as big-endian ones, front to back."""

    def __init__(self, data):
        self.rest, self.done = data, b""

    def take(self, layout):
        values = unpack_from("<" + layout, self.rest)
        self.done += pack(">" + layout, *values)
        self.rest = self.rest[calcsize("<" + layout):]
        return values

    def string(self):
        self.take(f"{self.take('I')[0]}s")

    def finish(self, words=False):
        self.take(f"{len(self.rest) // 8}Q" if words else f"{len(self.rest)}s")
        return self.done


def swap_attr(attr):
    """A big-endian compiler fills bit-fields from the top, and precise_ip is two bits wide."""
    bits = [unpack_from("<Q", attr, 40)[0] >> bit & 1 for bit in range(64)]
    bits[15], bits[16] = bits[16], bits[15]
    flags = sum(bit << 63 - i for i, bit in enumerate(bits))
    swapper = Swapper(attr[:40] + pack("<Q", flags) + attr[48:])
    swapper.take("II5QII4QIIQIHHIIQ")
    return swapper.finish()


def swap_feature(bit, body):
    swapper = Swapper(body)
    if bit in (3, 4, 5, 6, 8, 9):
        swapper.string()
    elif bit in (7, 34):
        swapper.take(f"{len(body) // 4}I")
    elif bit in (14, 16):
        for _ in range(swapper.take("I")[0]):
            swapper.take("IQQ" if bit == 14 else "I")
            swapper.string()
    elif bit == EVENT_DESC:
        count, size = swapper.take("II")
        for _ in range(count):
            swapper.take(f"{size}s")
            ids = swapper.take("I")[0]
            swapper.string()
            swapper.take(f"{ids}Q")
    else:
        return None
    return swapper.finish()


# The numbers that open each kind of record; text may follow.
RECORD_LAYOUTS = {3: "II", 4: "IIIIQ", 7: "IIIIQ", 10: "IIQQQIIQQII", 15: "II", 68: "",
                  71: "QQQIIII", 79: "5Q"}


def swap_record(record):
    """For events with IDENTIFIER, TID, TIME and CPU; samples also with IP and ADDR."""
    swapper = Swapper(record.body)
    if record.type in (SAMPLE, 70):
        swapper.take("QQIIQQII" if record.type == SAMPLE else "II")
        return replace(record, body=swapper.finish(words=True))
    swapper.take(RECORD_LAYOUTS[record.type])
    if record.type < ATTR:
        swapper.take(f"{len(swapper.rest) - 32}sIIQIIQ")
    return replace(record, body=swapper.finish())


def big_endian(file, long_size=8):
    features = {bit: swap_feature(bit, body) for bit, body in file.features.items()}
    return PerfFile([(swap_attr(attr), Swapper(ids).finish(words=True))
                     for attr, ids in file.events],
                    [swap_record(record) for record in file.records],
                    {bit: body for bit, body in features.items() if body}, ">", long_size)
