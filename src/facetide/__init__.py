"""Age progression of faces with a 3D morphable model.

`__init__.pyi` lists the public names. Each is imported when it is first used, so that `facetide --help` loads no
numerical library.
"""

import lazy_loader

__version__ = "0.1.0"
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
