"""Masks and label images, traced into outlines."""
