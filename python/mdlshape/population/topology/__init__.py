"""Mapper: the form of a population, as a graph."""
