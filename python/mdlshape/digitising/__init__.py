"""Digitising: one HTML page on which a user places landmarks and curves, or corrects proposed ones."""

from .write import write_digitiser

__all__ = ["write_digitiser"]
