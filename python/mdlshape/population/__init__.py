"""Questions about a population of shapes: what explains them, where does one belong, what form has it?"""

import lazy_loader

# The public names are listed in __init__.pyi.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
