"""The start of a JPEG XL file, by ISO/IEC 18181-1.

imagecodecs gives pixels alone. Their number must be known before it runs, and their colours after.
"""

import struct
from collections.abc import Iterator
from dataclasses import dataclass, field, replace

from nearsight.files.decoders import colours
from nearsight.files.decoders.colours import ColourSpace

_HEADER_BYTES = 1 << 16
_MOST_BOXES = 10_000
_RATIOS = ((1, 1), (12, 10), (4, 3), (3, 2), (16, 9), (5, 4), (2, 1))
_WHITES = {1: colours.D65, 10: (1 / 3, 1 / 3), 11: colours.DCI_WHITE}
ALPHA, _SPOT_COLOUR, _MOSAIC = 0, 2, 5  # Kinds of extra channel.
_GREY, _XYB, _CUSTOM = 1, 2, 2


@dataclass
class CodestreamHeader:
    """`size` is as stored, before turning. `white` is the largest sample."""

    size: tuple[int, int]
    orientation: int = 1
    white: int = 255
    extra_channels: list[int] = field(default_factory=list)
    premultiplied: bool = False
    space: ColourSpace = field(default_factory=ColourSpace)


class _Bits:
    def __init__(self, data: bytes) -> None:
        self.data, self.at = data, 0

    def take(self, count: int) -> int:
        if self.at + count > 8 * len(self.data):
            raise EOFError("The header is cut off.")
        window = int.from_bytes(self.data[self.at // 8 : (self.at + count) // 8 + 1], "little")
        value, self.at = (window >> self.at % 8) % (1 << count), self.at + count
        return value

    def number(self, *choices: tuple[int, int]) -> int:
        """Two bits choose an offset, and how many further bits are added to it."""
        offset, count = choices[self.take(2)]
        return offset + self.take(count)

    def enum(self) -> int:
        return self.number((0, 0), (1, 0), (2, 4), (18, 6))


def boxes(content: bytes) -> Iterator[tuple[bytes, memoryview]]:
    """The kind and the body of each box. A bare codestream counts as one."""
    if content.startswith(b"\xff\x0a"):
        yield b"jxlc", memoryview(content)
        return
    at = 0
    for _ in range(_MOST_BOXES):
        if at + 8 > len(content):
            return
        (length, kind), start = struct.unpack_from(">I4s", content, at), at + 8
        if length == 1:
            length, start = int.from_bytes(content[start : start + 8]), start + 8
        at = max(at + length, start) if length else len(content)
        yield kind, memoryview(content)[start:at]


def read_header(content: bytes) -> CodestreamHeader:
    parts = (
        body[4 * (kind == b"jxlp") :] for kind, body in boxes(content) if kind in (b"jxlc", b"jxlp")
    )
    start = b""
    for part in parts:
        start += part[: _HEADER_BYTES - len(start)]
    bits = _Bits(start[2:])
    header = CodestreamHeader(_size(bits))
    if bits.take(1):  # All else has its default.
        return header
    if bits.take(1):
        header.orientation = 1 + bits.take(3)
        _skip_presentation(bits)
    header.white = _white(bits)
    bits.take(1)  # Whether 16 bits suffice for decoding.
    for _ in range(bits.number((0, 0), (1, 0), (2, 4), (1, 12))):
        _read_channel(bits, header)
    lossy = bits.take(1)
    header.space = _colour_space(bits, lossy)
    return header


def _size(bits: _Bits) -> tuple[int, int]:
    in_eights = bits.take(1)

    def side() -> int:
        return 8 + 8 * bits.take(5) if in_eights else bits.number((1, 9), (1, 13), (1, 18), (1, 30))

    height, ratio = side(), bits.take(3)
    return (height * _RATIOS[ratio - 1][0] // _RATIOS[ratio - 1][1] if ratio else side()), height


def _skip_presentation(bits: _Bits) -> None:
    if bits.take(1):
        _size(bits)  # The size to show it at.
    if bits.take(1):  # A preview's height and, unless it has a common shape, its width.
        in_eights = bits.take(1)
        side = (
            ((16, 0), (32, 0), (1, 5), (33, 9))
            if in_eights
            else ((1, 6), (65, 8), (321, 10), (1345, 12))
        )
        bits.number(*side)
        if not bits.take(3):
            bits.number(*side)
    if bits.take(1):  # An animation's speed, loops and time codes.
        bits.number((100, 0), (1000, 0), (1, 10), (1, 30))
        bits.number((1, 0), (1001, 0), (1, 8), (1, 10))
        bits.number((0, 0), (0, 3), (0, 16), (0, 32))
        bits.take(1)


def _white(bits: _Bits) -> int:
    if not bits.take(1):
        return (1 << bits.number((8, 0), (10, 0), (12, 0), (1, 6))) - 1
    bits.number((32, 0), (16, 0), (24, 0), (1, 6))
    bits.take(4)
    return 1  # Floats.


def _read_channel(bits: _Bits, header: CodestreamHeader) -> None:
    kind = ALPHA
    if not bits.take(1):
        kind = bits.enum()
        _white(bits)
        bits.number((0, 0), (3, 0), (4, 0), (1, 3))  # Its reduction.
        bits.take(8 * bits.number((0, 0), (0, 4), (16, 5), (48, 10)))  # Its name.
        if kind == ALPHA and bits.take(1) and ALPHA not in header.extra_channels:
            header.premultiplied = True
        elif kind == _SPOT_COLOUR:
            bits.take(64)
        elif kind == _MOSAIC:
            bits.number((1, 0), (0, 2), (3, 4), (19, 8))
    header.extra_channels.append(kind)


def _colour_space(bits: _Bits, lossy: int) -> ColourSpace:
    """The space that the decoder's pixels are in."""
    space = ColourSpace()
    if bits.take(1):
        return space
    has_profile, model = bits.take(1), bits.enum()
    if has_profile or model == _XYB:
        # libjxl cannot convert to an ICC profile, and gives linear light in its place.
        return ColourSpace(colours.LINEAR) if lossy else space
    code = bits.enum()
    white = _points(bits, 1) if code == _CUSTOM else _WHITES[code]
    if model != _GREY:
        code = bits.enum()
        primaries = _points(bits, 3) if code == _CUSTOM else colours.PRIMARIES[code]
        space = replace(space, primaries=primaries, white=white)
    if bits.take(1):
        return replace(space, gamma=10**7 / bits.take(24))
    return replace(space, transfer=ColourSpace.of_codes(1, bits.enum()).transfer)


def _points(bits: _Bits, count: int) -> tuple[float, ...]:
    """Chromaticities, in millionths and with the sign in the lowest bit."""
    packed = [
        bits.number((0, 19), (1 << 19, 19), (1 << 20, 20), (1 << 21, 21)) for _ in range(2 * count)
    ]
    return tuple((it >> 1 ^ -(it & 1)) / 10**6 for it in packed)
