"""Search image collections by example, and see why the results match.

Names are imported when first used, so that `nearsight --help` loads none of the numerics.
"""

from importlib.util import find_spec
from pathlib import Path

import lazy_loader

for _name in "engine", "index_store":
    _origin = getattr(find_spec(_name), "origin", None)
    if not _origin or Path(_origin).resolve().parents[1] != Path(__file__).resolve().parents[1]:
        raise ImportError(f'Your own "{_name}" hides Nearsight\'s; rename it, or use python -P.')

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
