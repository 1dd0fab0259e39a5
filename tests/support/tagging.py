"""Pictures that say when and where they were taken, as other programs write them."""

import io
import struct

from PIL import ExifTags, Image, PngImagePlugin
from PIL.TiffImagePlugin import IFDRational

from photos import photo

SECONDS = struct.pack(">II", 123_457, 10_000), struct.pack("<II", 123_457, 10_000)
POSITION = {"latitude": -33.8534294, "longitude": 151.2034294}
FROM_EXIF = {"taken": "2019-06-30T14:05:00", "camera": "NIKON D90"}
FROM_XMP = {"title": "Hafen Süd", "keywords": ["sea", "Boats, old"], "rating": 4}
XMP = """<?xpacket begin="\ufeff" id="W5M0MpCehiHzreSzNTczkc9d"?>
<x:xmpmeta xmlns:x="adobe:ns:meta/">
<rdf:RDF xmlns:rdf="http://www.w3.org/1999/02/22-rdf-syntax-ns#">
<rdf:Description xmlns:dc="http://purl.org/dc/elements/1.1/"
  xmlns:xmp="http://ns.adobe.com/xap/1.0/"
  xmlns:exif="http://ns.adobe.com/exif/1.0/" xmp:Rating="4"
  xmp:CreateDate="2021-01-01T10:00:00+02:00"
  exif:GPSLatitude="33,51.205762S">
<exif:GPSLongitude>151,12.205762E</exif:GPSLongitude>
<dc:title><rdf:Alt><rdf:li xml:lang="fr">Port</rdf:li>
  <rdf:li xml:lang="x-default">Hafen Süd</rdf:li></rdf:Alt></dc:title>
<dc:subject><rdf:Bag><rdf:li>sea</rdf:li><rdf:li>Boats, old</rdf:li></rdf:Bag></dc:subject>
</rdf:Description></rdf:RDF></x:xmpmeta><?xpacket end="w"?>""".encode()


def exif():
    tags, seconds = Image.Exif(), IFDRational(123_457, 10_000)
    tags.update({271: "NIKON CORPORATION", 272: "NIKON D90", 270: "OLYMPUS DIGITAL CAMERA  "})
    tags.get_ifd(ExifTags.IFD.Exif)[36867] = "2019:06:30 14:05:00"
    position = {1: "S", 2: (33.0, 51.0, seconds), 3: "E", 4: (151.0, 12.0, seconds)}
    tags.get_ifd(ExifTags.IFD.GPSInfo).update(position)
    return tags


def tagged(format="JPEG", seed=0, **options):
    """A file with `exif` and `XMP`, unless the options have others."""
    image, file = Image.fromarray(photo(seed)), io.BytesIO()
    options = {"exif": exif().tobytes(), "xmp": XMP} | options
    if format == "PNG":
        options["pnginfo"] = texts = PngImagePlugin.PngInfo()
        texts.add_itxt("XML:com.adobe.xmp", options["xmp"].decode(), zip=True)
    if format == "TIFF":
        (tags := exif())[700] = XMP
        options["exif"] = tags.tobytes()
    if format == "HEIF":
        import pillow_heif

        pillow_heif.from_pillow(image).save(file, **options)
    else:
        image.save(file, format, **options)
    return file.getvalue()
