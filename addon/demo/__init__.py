"""The sample shot of `supple demo`: a sheet falls on a jelly creature. All of it is generated."""
