"""Flesh beside other solvers, on the very same tetrahedra."""
