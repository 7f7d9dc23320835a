"""Locate the top-level asset folders, in a wheel or in a checkout."""

from pathlib import Path


def root() -> Path:
    package = Path(__file__).resolve().parent
    bundled = package / "_assets"
    return bundled if bundled.is_dir() else package.parents[1]
