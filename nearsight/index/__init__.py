"""Getting images into a collection, and computing what is stored for them."""
