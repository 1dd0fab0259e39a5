"""Search image collections by example, and see why the results match.

Names are imported when first used, so that `nearsight --help` loads none of the numerics.
"""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
