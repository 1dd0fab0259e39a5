"""How kernels are compiled, and the arithmetic that they all share."""
