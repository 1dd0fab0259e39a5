"""What is stored for each picture besides its tables."""

REGION_MAPS = "region-maps"  # Stored like a recipe's tables.
THUMBNAILS, THUMBNAIL_SIDE = "thumbnails", 384
