"""Finding every object in an image: candidates from a map of its pixels or from a scan, and their judge."""
