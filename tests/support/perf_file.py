"""Takes a little-endian perf.data apart, and puts it together again in other forms.

It shares no code with memprof, so it can show the reader wrong.
"""
from dataclasses import dataclass, replace
from pathlib import Path
from struct import pack, unpack_from

SAMPLE, ATTR, AUXTRACE, FEATURE, COMPRESSED, COMPRESSED2 = 9, 64, 71, 80, 81, 83
EVENT_DESC, DIRECTORY_FEATURE, COMPRESSED_FEATURE = 12, 24, 27
ZSTD_FRAME = bytes.fromhex("28b52ffd0058")  # a window of 2 MiB, and no size or checksum


@dataclass
class Record:
    type: int
    misc: int
    body: bytes
    payload: bytes = b""

    def encode(self, order="<"):
        header = pack(order + "IHH", self.type, self.misc, 8 + len(self.body))
        return header + self.body + self.payload


def split_records(data):
    at = 0
    while at < len(data):
        kind, misc, size = unpack_from("<IHH", data, at)
        end = at + size + (unpack_from("<Q", data, at + 8)[0] if kind == AUXTRACE else 0)
        yield Record(kind, misc, data[at + 8:at + size], data[at + size:end])
        at = end


def zstd_block(data):
    """A block that holds its bytes as they are, and is not the frame's last."""
    return pack("<I", len(data) << 3)[:3] + data


def zstd_run(byte, count):
    return pack("<I", count << 3 | 2)[:3] + bytes([byte])


def compress_records(records, kind=COMPRESSED, piece=1001):
    """The kernel's records as one zstd stream, cut wherever `piece` bytes are full."""
    result, waiting, opening = [], b"", ZSTD_FRAME
    for record in [*records, None]:
        if record and record.type < ATTR:
            waiting += record.encode()
            continue
        for at in range(0, len(waiting), piece):
            body, opening = opening + zstd_block(waiting[at:at + piece]), b""
            if kind == COMPRESSED2:
                body = pack("<Q", len(body)) + body + b"\xff" * (-len(body) % 8)
            result.append(Record(kind, 0, body))
        waiting = b""
        result += [record] if record else []
    return result


@dataclass
class PerfFile:
    events: list  # of (attr, ids), both as bytes
    records: list
    features: dict
    order: str = "<"
    long_size: int = 8

    @classmethod
    def load(cls, path):
        data = Path(path).read_bytes()
        entry, attrs_at, attrs_size, data_at, data_size = unpack_from("<5Q", data, 16)

        def section(at):
            offset, size = unpack_from("<QQ", data, at)
            return data[offset:offset + size]

        bits = [bit for bit in range(256) if data[72 + bit // 8] >> bit % 8 & 1]
        return cls([(data[at:at + entry - 16], section(at + entry - 16))
                    for at in range(attrs_at, attrs_at + attrs_size, entry)],
                   list(split_records(data[data_at:data_at + data_size])),
                   {bit: section(data_at + data_size + 16 * i) for i, bit in enumerate(bits)})

    def words(self, *values):
        return pack(f"{self.order}{len(values)}Q", *values)

    def magic(self):
        return self.words(int.from_bytes(b"PERFILE2", "little"))

    def data(self):
        return b"".join(record.encode(self.order) for record in self.records)

    def bitmap(self):
        bits, width = sum(1 << bit for bit in self.features), 8 * self.long_size
        return pack(f"{self.order}{256 // width}{'Q' if width == 64 else 'I'}",
                    *(bits >> at & (1 << width) - 1 for at in range(0, 256, width)))

    def file_parts(self, gap=0):
        """What precedes the data, and the rest, which starts `gap` bytes later."""
        ids = attrs = table = b""
        for attr, own_ids in self.events:
            attrs += attr + self.words(104 + len(ids), len(own_ids))
            ids += own_ids
        data, data_at = self.data(), 104 + len(ids) + len(attrs) + gap
        bodies = [self.features[bit] for bit in sorted(self.features)]
        at = data_at + len(data) + 16 * len(bodies)
        for body in bodies:
            table += self.words(at, len(body))
            at += len(body)
        header = self.words(104, len(attrs) // len(self.events), 104 + len(ids), len(attrs),
                            data_at, len(data), 0, 0)
        return self.magic() + header + self.bitmap() + ids + attrs, data + table + b"".join(bodies)

    def as_file(self):
        return b"".join(self.file_parts())

    def as_pipe(self):
        head = [Record(ATTR, 0, attr + ids) for attr, ids in self.events]
        head += [Record(FEATURE, 0, self.words(bit) + body) for bit, body in self.features.items()]
        head.append(Record(FEATURE, 0, self.words(32)))
        return self.magic() + self.words(16) + replace(self, records=head + self.records).data()

    def compressed(self, kind=COMPRESSED):
        description = pack("<5I", 0, 1, 1, 1, 1 << 20)
        return replace(self, records=compress_records(self.records, kind),
                       features={**self.features, COMPRESSED_FEATURE: description})

    def write_directory(self, path, files=3, compress=False):
        """Deals the samples out to data.0, data.1, ..."""
        samples = [record for record in self.records if record.type == SAMPLE]
        path.mkdir()
        for number in range(files):
            part = replace(self, records=samples[number::files])
            (path / f"data.{number}").write_bytes((part.compressed() if compress else part).data())
        head = replace(self, records=[r for r in self.records if r.type != SAMPLE],
                       features={**self.features, DIRECTORY_FEATURE: self.words(1)})
        (path / "data").write_bytes(head.as_file())
        return path

    def with_attr_size(self, size):
        events = [(attr[:4] + pack("<I", size) + attr[8:size].ljust(size - 8, b"\x5a"), ids)
                  for attr, ids in self.events]
        return replace(self, events=events)
