"""Bakes on disk: their files, their manifests, and how a new one replaces the last."""
