"""Plumbing that the whole package shares: limits, checks of arguments, and safe writing."""
