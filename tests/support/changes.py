"""Things that people do to files and to running work."""

import io
import zipfile

from PIL import Image, ImageEnhance


def edited(content):
    """The same picture, brighter and trimmed."""
    picture = Image.open(io.BytesIO(content))
    picture = picture.crop((2, 1, picture.width - 3, picture.height - 2))
    ImageEnhance.Brightness(picture).enhance(1.1).save(file := io.BytesIO(), "PNG")
    return file.getvalue()


def zipped(entries):
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w") as archive:
        for name, content in entries.items():
            archive.writestr(name, content)
    return file.getvalue()


def labels(*rows):
    return "\n".join(["path,category", *rows]).encode()


def stop(progress):
    """A reporter that cancels the work after its first step."""
    if progress.done:
        raise KeyboardInterrupt


def categories(photos):
    return {image.path: image.category for image in photos.images()}


def held(photos):
    return {image.path: (image.category, image.content()) for image in photos.images()}
