"""The report: one HTML file that shows a model and works offline."""

from .write import write_report

__all__ = ["write_report"]
