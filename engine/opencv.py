"""OpenCV, without the change that importing it makes to the environment.

Its loader adds to `LD_LIBRARY_PATH`, and leaves an empty entry there. The host's child processes
would then look for libraries in their working directory.
"""

import os

_VARIABLE = "LD_LIBRARY_PATH"
_before = os.environ.get(_VARIABLE)

import cv2  # noqa: E402

if _before is None:
    os.environ.pop(_VARIABLE, None)
else:
    os.environ[_VARIABLE] = _before

__all__ = ["cv2"]
