"""Panels and operators: thin layers over `api`."""
