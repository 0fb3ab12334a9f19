"""Linear models of shape, and the tests that are cases of them."""
