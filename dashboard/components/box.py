"""The query picture, on which a box can be drawn."""

from base64 import b64encode
from collections.abc import Callable, Sequence

import nearsight as ns
from nearsight.dashboard.components import mount
from nearsight.files.pictures import encode_jpeg

_SIDE = 800


def boxable(
    picture: ns.Picture, box: Sequence[int] | None, on_box: Callable[[list[int]], None]
) -> None:
    """Boxes are (x, y, width, height) in pixels of the original."""
    image = f"data:image/jpeg;base64,{b64encode(encode_jpeg(picture.rgb, _SIDE)).decode()}"
    mount("box", "box-drawing", {"image": image, "size": picture.size, "box": box}, on_box)
