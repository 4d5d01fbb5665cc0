"""Reads and writes a model's file by docs/models.md alone, so it also holds that page true."""

import json
import math
import struct
import zlib
from dataclasses import dataclass

CODES = {"F32": "f", "I32": "i", "I8": "b"}


@dataclass
class Tensor:
    dtype: str
    shape: list[int]
    data: bytes

    @classmethod
    def of(cls, dtype, values, shape=None):
        data = struct.pack(f"<{len(values)}{CODES[dtype]}", *values)
        return cls(dtype, [len(values)] if shape is None else shape, data)

    @classmethod
    def of_strings(cls, strings):
        data = b"".join(string.encode() + b"\xff" for string in strings)
        return cls("I8", [len(data)], data)

    def values(self):
        return list(struct.unpack(f"<{math.prod(self.shape)}{CODES[self.dtype]}", self.data))

    def strings(self):
        return [string.decode() for string in self.data.split(b"\xff")[:-1]]


def read(path):
    """The metadata, as JSON texts, and the tensors."""
    content = path.read_bytes()
    start = 8 + int.from_bytes(content[:8], "little")
    header = json.loads(content[8:start])
    metadata = header.pop("__metadata__")
    data = content[start:]
    return metadata, {
        name: Tensor(own["dtype"], own["shape"], data[slice(*own["data_offsets"])])
        for name, own in header.items()
    }


def sealed(metadata, tensors):
    """A file's bytes, with the right checksums."""
    sums = {name: zlib.crc32(tensor.data) for name, tensor in tensors.items()}
    metadata = metadata | {"tensor_checksums": json.dumps(sums)}
    metadata.pop("checksum", None)
    outlines = {name: f"{tensor.dtype} {tensor.shape}" for name, tensor in tensors.items()}
    pairs = sorted(metadata.items()) + sorted(outlines.items())
    covered = b"".join(part.encode() + b"\xff" for pair in pairs for part in pair)
    header = {"__metadata__": metadata | {"checksum": str(zlib.crc32(covered))}}
    data = b""
    for name, tensor in tensors.items():
        offsets = [len(data), len(data) + len(tensor.data)]
        header[name] = {"dtype": tensor.dtype, "shape": tensor.shape, "data_offsets": offsets}
        data += tensor.data
    text = json.dumps(header).encode()
    return len(text).to_bytes(8, "little") + text + data
