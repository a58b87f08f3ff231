"""The process that turns a shot into caches, and the handle by which others run it."""
