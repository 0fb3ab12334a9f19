"""Telling which group a shape belongs to."""
