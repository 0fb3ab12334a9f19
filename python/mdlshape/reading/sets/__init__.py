"""From the records of many files to one set of specimens, in the steps that `read_outlines` lists."""
