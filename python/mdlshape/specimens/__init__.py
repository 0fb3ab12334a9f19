"""Specimens as users bring them: their parts, their table, and how they lie on their images."""
