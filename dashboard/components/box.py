"""The query picture, on which a box can be drawn."""

from collections.abc import Callable, Sequence

import nearsight as ns
from nearsight.dashboard.components import mount, served
from nearsight.files.pictures import encode_jpeg

_SIDE = 800


def boxable(
    picture: ns.Picture, box: Sequence[int] | None, on_box: Callable[[list[int]], None]
) -> None:
    """Boxes are (x, y, width, height) in pixels of the original."""
    image = served(encode_jpeg(picture.rgb, _SIDE), "box")
    mount("box", "box-drawing", {"image": image, "size": picture.size, "box": box}, on_box)
