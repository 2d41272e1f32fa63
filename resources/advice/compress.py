"""Compresses values on their way to Redis. Deploy decode() to every reader before any writer uses encode().

    client.set(key, encode(value))
    value = decode(client.get(key))
"""

import zlib

MARK = b"\xffzlib\x00"  # no UTF-8 text starts like this, so values that were stored before still read


def encode(value: bytes) -> bytes:
    packed = MARK + zlib.compress(value)
    return packed if len(packed) < len(value) or value.startswith(MARK) else value


def decode(stored: bytes | None) -> bytes | None:
    return zlib.decompress(stored[len(MARK):]) if stored and stored.startswith(MARK) else stored
