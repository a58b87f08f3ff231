"""Plain geometry on arrays: rigid motions, seams, and meshes that ride on other meshes."""
