"""Benchmarks. Each public function of a module here is one section."""
