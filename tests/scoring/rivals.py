"""Other scorers to agree with. Tests skip without them, except in CI."""

import os
from importlib import import_module

import pytest


def rival(module):
    return import_module(module) if os.environ.get("CI") else pytest.importorskip(module)
