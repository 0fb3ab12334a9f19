"""Results as tables and files. Unlike the readers, these know of models."""
