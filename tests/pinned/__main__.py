"""Renew the pinned values after a change that was meant: python -m tests.pinned"""

from tests.pinned.pins import PINS, renew

for name in PINS:
    print(f"{name}: {'renewed' if renew(name) else 'unchanged'}")
