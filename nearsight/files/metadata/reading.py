"""A file's date, camera, title, description, keywords, rating and position, as fields.

Where its standards disagree, the camera's own EXIF gives the date, the camera and the position,
and XMP, which editors keep up to date, gives the rest.
"""

import io
import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterable, Iterator
from contextlib import suppress
from typing import IO
from xml.etree import ElementTree

from nearsight.files import formats
from nearsight.files.metadata import exif
from nearsight.files.metadata.blocks import Block, blocks
from nearsight.files.quiet import quiet
from nearsight.files.values import dates
from nearsight.files.values.names import Value, split_list

Found = Iterator[tuple[str, str]]  # Properties, by the names in `_SOURCES`, and their texts.

_EXIF = {
    36867: "DateTimeOriginal",
    36868: "DateTimeDigitized",
    271: "Make",
    272: "Model",
    270: "ImageDescription",
    40091: "XPTitle",
    40094: "XPKeywords",
    18246: "Rating",
}
_XMP_TAG, _IPTC_TAG = 700, 33723
_IPTC = {5: "ObjectName", 105: "Headline", 120: "Caption", 25: "Keywords", 55: "Date", 60: "Time"}
_XMP = {
    "http://purl.org/dc/elements/1.1/": ("title", "description", "subject"),
    "http://ns.adobe.com/xap/1.0/": ("Rating", "CreateDate"),
    "http://ns.adobe.com/photoshop/1.0/": ("DateCreated", "Headline"),
    "http://ns.adobe.com/tiff/1.0/": ("Make", "Model"),
    "http://ns.adobe.com/exif/1.0/": ("DateTimeOriginal", "GPSLatitude", "GPSLongitude"),
}
_PROPERTIES = {f"{{{space}}}{it}": f"xmp:{it}" for space, names in _XMP.items() for it in names}
_RDF = "{http://www.w3.org/1999/02/22-rdf-syntax-ns#}"
_LANGUAGE = "{http://www.w3.org/XML/1998/namespace}lang"
_SOURCES = {
    "taken": "DateTimeOriginal xmp:DateTimeOriginal xmp:DateCreated iptc:Created "
    "DateTimeDigitized xmp:CreateDate",
    "make": "Make xmp:Make",
    "model": "Model xmp:Model",
    "title": "xmp:title iptc:ObjectName XPTitle xmp:Headline iptc:Headline",
    "description": "xmp:description iptc:Caption ImageDescription",
    "keywords": "xmp:subject iptc:Keywords XPKeywords",
    "rating": "xmp:Rating Rating",
    "latitude": "GPSLatitude xmp:GPSLatitude",
    "longitude": "GPSLongitude xmp:GPSLongitude",
}
# What cameras write where nobody has described the picture.
_NO_DESCRIPTION = re.compile(r"[A-Z ]*(DIGITAL CAMERA|DSC)|default|DCIM[\\/].*")
_DEGREES = re.compile(r"(-?[\d.]+)(?:,([\d.]+))?(?:,([\d.]+))? ?([NSEW]?)")
_CONTROLS = re.compile(r"[\0-\x08\x0b-\x1f\x7f-\x9f\ufeff]")
_LONGEST_TEXT, _MOST_KEYWORDS = 4000, 500


def read_metadata(file: IO[bytes]) -> dict[str, Value]:
    """The fields that a picture's file gives. Whatever is damaged is passed over."""
    found: dict[str, list[str]] = defaultdict(list)
    with quiet():
        for block in blocks(file):
            with suppress(*formats.DAMAGE):
                for name, text in _properties(block):
                    if text := _clean(text):
                        found[name].append(text)
    return _fields(found) if found else {}


def _properties(block: Block) -> Found:
    if block.kind == "xmp":
        return _xmp(block.file.read())
    if block.kind == "iptc":
        return _iptc(block.file.read())
    tiff = exif.Tiff(block.file)
    return _exif(tiff) if block.kind == "exif" else _gps(tiff, tiff.first)


def _decoded(content: bytes) -> str:
    """The standards say ASCII, and programs write UTF-8 or else Windows's Western code page."""
    try:
        return content.partition(b"\0")[0].decode()
    except UnicodeDecodeError:
        return content.partition(b"\0")[0].decode("cp1252", "replace")


def _clean(text: str) -> str:
    return unicodedata.normalize("NFC", _CONTROLS.sub("", text[:_LONGEST_TEXT])).strip()


def _exif(tiff: exif.Tiff) -> Found:
    tags = tiff.directory(tiff.first).tags
    with suppress(*formats.DAMAGE):
        tags = tiff.directory(tiff.numbers(tags[exif.EXIF])[0]).tags | tags
    for number in _EXIF.keys() & tags.keys():
        name, content = _EXIF[number], tiff.content(tags[number])
        if name == "Rating":
            yield from ((name, str(it)) for it in tiff.numbers(tags[number])[:1])
        elif name.startswith("XP"):
            text = content.decode("utf-16-le", "ignore").partition("\0")[0]
            parts = split_list(text, commas=False) if name == "XPKeywords" else [text]
            yield from ((name, it) for it in parts)
        elif not _NO_DESCRIPTION.fullmatch(text := _decoded(content).strip()):
            yield name, text
    with suppress(*formats.DAMAGE):
        yield from _gps(tiff, tiff.numbers(tags[exif.GPS])[0])
    for number, read in (_IPTC_TAG, _iptc), (_XMP_TAG, _xmp):
        with suppress(*formats.DAMAGE):
            yield from read(tiff.content(tags[number]))


def _gps(tiff: exif.Tiff, offset: int) -> Found:
    tags = tiff.directory(offset).tags
    for name, side in ("GPSLatitude", 1), ("GPSLongitude", 3):
        degrees = ",".join(f"{it:.9f}" for it in tiff.numbers(tags[side + 1])[:3])
        yield name, degrees + (_decoded(tiff.content(tags[side])) if side in tags else "")


def _iptc(content: bytes) -> Found:
    at, when = 0, {}
    while content.startswith(b"\x1c", at) and len(head := content[at + 1 : at + 5]) == 4:
        start, at = at + 5, at + 5 + int.from_bytes(head[2:])
        if head[0] == 2 and (name := _IPTC.get(head[1])):
            when[name] = text = _decoded(content[start:at])
            yield f"iptc:{name}", text
    if day := when.get("Date"):
        time = re.match(r"(\d\d):?(\d\d):?(\d\d)", when.get("Time", ""))
        day = re.sub(r"^(\d{4})-?(\d\d)-?(\d\d)$", r"\1-\2-\3", day)
        day = re.sub("(-00)+$", "", day)  # A day or a month that is not known.
        yield "iptc:Created", f"{day} {':'.join(time.groups())}" if time and day[9:] else day


def _xmp(content: bytes) -> Found:
    # From its first element on, so that it can declare no entities.
    if not (start := re.search(rb"<(x:x[ma]pmeta|rdf:RDF)\b", content)):
        return
    end = content.index(closing := b"</%b>" % start[1], start.end()) + len(closing)
    root = ElementTree.fromstring(_decoded(content[start.start() : end]))
    # Only those at the top: others describe what the picture was made from.
    for described in next(root.iter(f"{_RDF}RDF"), root):
        for key, text in described.attrib.items():
            if key in _PROPERTIES:
                yield _PROPERTIES[key], text
        for element in (it for it in described if it.tag in _PROPERTIES):
            items = sorted(
                element.iter(f"{_RDF}li"), key=lambda it: it.get(_LANGUAGE) != "x-default"
            )
            yield from ((_PROPERTIES[element.tag], it.text or "") for it in items or [element])


def _fields(found: dict[str, list[str]]) -> dict[str, Value]:
    texts = {
        field: [text for source in sources.split() for text in found.get(source, ())]
        for field, sources in _SOURCES.items()
    }
    first = {field: it[0] for field, it in texts.items() if it}
    lists = (found.get(source) for source in _SOURCES["keywords"].split())
    described = (it for it in texts["description"] if not _NO_DESCRIPTION.fullmatch(it))
    fields: dict[str, Value | None] = {
        "taken": next(_dates(texts["taken"]), None),
        "camera": _camera(first.get("make", ""), first.get("model", "")),
        "title": first.get("title"),
        "description": next(described, None),
        "keywords": list(dict.fromkeys(next(filter(None, lists), [])))[:_MOST_KEYWORDS],
        "rating": _rating(first.get("rating", "")),
    }
    known = {name: value for name, value in fields.items() if value}
    north, east = (_degrees(first.get(it, "")) for it in ("latitude", "longitude"))
    # A camera with no fix writes zeros.
    if north is not None and east is not None and (north or east):
        known |= {"latitude": north, "longitude": east} if abs(north) <= 90 >= abs(east) / 2 else {}
    return known


def _dates(texts: Iterable[str]) -> Iterator[str]:
    for text in texts:
        if len(meant := set(dates.readings(text).values())) == 1:
            yield meant.pop()


def _camera(make: str, model: str) -> str:
    """Makers often repeat their name in the model: "NIKON CORPORATION" and "NIKON D90"."""
    repeated = make and make.split()[0].casefold() in model.casefold()
    return " ".join((model if repeated else f"{make} {model}").split())


def _rating(text: str) -> int:
    """From 1 to 5 stars, or -1 for rejected. 0 is no rating."""
    return int(found[1]) if (found := re.fullmatch(r"(-1|[1-5])(\.\d*)?", text)) else 0


def _degrees(text: str) -> float | None:
    with suppress(ValueError):
        if found := _DEGREES.fullmatch(text):
            size = sum(abs(float(it or 0)) / 60**at for at, it in enumerate(found.groups()[:3]))
            return round(-size if found[4] in ("S", "W") or text[0] == "-" else size, 7)
    return None


def metadata_of(content: bytes) -> dict[str, Value]:
    return read_metadata(io.BytesIO(content))
