"""`cached_property` as Python has it from 3.12.

In 3.11 all objects of a class share one lock for it, so a slow request would stall the others.
"""

import sys
from contextlib import nullcontext
from functools import cached_property as cached_property
from typing import TYPE_CHECKING, Any

if not TYPE_CHECKING and sys.version_info < (3, 12):

    class cached_property(cached_property):
        def __init__(self, compute: Any) -> None:
            super().__init__(compute)
            self.lock = nullcontext()
