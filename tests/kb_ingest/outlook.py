"""The smallest file that Outlook's format allows, since no library writes one."""

import struct

FREE, END, TABLE = 0xFFFFFFFF, 0xFFFFFFFE, 0xFFFFFFFD
SUBJECT, BODY, TEXT = 0x0037, 0x1000, 0x001F


def message(subject, body):
    """Sector 0 allocates the others: 1 lists the streams, 2 allocates their blocks, and the rest holds them."""
    texts = {SUBJECT: subject.encode("utf-16-le"), BODY: body.encode("utf-16-le")}
    properties = b"".join(
        struct.pack("<HHIII", TEXT, key, 6, len(text) + 2, 0) for key, text in texts.items()
    )
    streams = {f"__substg1.0_{key:04X}{TEXT:04X}": text for key, text in texts.items()}
    streams["__properties_version1.0"] = bytes(32) + properties
    data, blocks, entries = b"", [], b""
    for number, (name, content) in enumerate(streams.items(), 1):
        entries += _entry(name, 2, number + 1 if number < 3 else FREE, FREE, len(blocks), len(content))
        data += content + bytes(-len(content) % 64)
        blocks += [*range(len(blocks) + 1, len(data) // 64), END]
    root = _entry("Root Entry", 5, FREE, 1, 3, len(data))
    data += bytes(-len(data) % 512)
    header = bytes.fromhex("d0cf11e0a1b11ae1") + bytes(16)
    header += struct.pack("<5H6x10I", 0x3E, 3, 0xFFFE, 9, 6, 0, 1, 1, 0, 4096, 2, 1, END, 0, 0)
    sectors = [TABLE, END, END, *range(4, 3 + len(data) // 512), END]
    return header.ljust(512, b"\xff") + _chain(sectors) + root + entries + _chain(blocks) + data


def _entry(name, kind, sibling, child, start, size):
    encoded = f"{name}\0".encode("utf-16-le")
    return struct.pack("<64sHBBIII36xIQ", encoded, len(encoded), kind, 1, FREE, sibling, child, start, size)


def _chain(numbers):
    return struct.pack(f"<{len(numbers)}I", *numbers).ljust(512, b"\xff")
