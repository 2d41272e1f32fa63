"""Keeps many tiny strings as the fields of a few compact hashes.

    client.hset(*place(key), value)    # in place of client.set(key, value)
    client.hget(*place(key))           # in place of client.get(key)

Until the old keys have been copied over and unlinked, read the old key when the field is missing.
"""

import zlib

PATTERN = b"example:*"
# About 100 fields each. Past 512 (hash-max-ziplist-entries), a hash is no longer compact.
HASHES = 1000


def place(key: bytes) -> tuple[bytes, bytes]:
    """The hash and the field for a key that matches PATTERN."""
    prefix, suffix = PATTERN[:PATTERN.index(b"*")], PATTERN[PATTERN.rindex(b"*") + 1:]
    field = key[len(prefix):len(key) - len(suffix)]
    return b"%bpacked%b:%d" % (prefix, suffix, zlib.crc32(field) % HASHES), field
