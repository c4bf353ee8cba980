"""unpack_case.py FILE INPUT OUTPUT NAME: writes two tensors of a .safetensors file as NAME.npy and NAME.txt."""

import json
import struct
import sys
from pathlib import Path

path, input_key, output_key, name = sys.argv[1:]
file = Path(path).read_bytes()
(length,) = struct.unpack_from("<Q", file)
header = json.loads(file[8 : 8 + length])


def values_of(key):
    begin, end = header[key]["data_offsets"]
    return file[8 + length :][begin:end]


kind = {"U8": "|u1", "F32": "<f4"}[header[input_key]["dtype"]]
layout = repr({"descr": kind, "fortran_order": False, "shape": tuple(header[input_key]["shape"])}).ljust(117) + "\n"
Path(f"{name}.npy").write_bytes(b"\x93NUMPY\1\0" + struct.pack("<H", 118) + layout.encode() + values_of(input_key))
Path(f"{name}.txt").write_text("".join(f"{value}\n" for (value,) in struct.iter_unpack("<f", values_of(output_key))))
