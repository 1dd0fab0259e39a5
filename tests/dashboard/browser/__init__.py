"""A package, so that these tests share one server and one Chromium, which end with them."""
