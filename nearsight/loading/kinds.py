"""What is stored for each picture besides its tables."""

from nearsight.engine.keypoints.points import VERSION

KEYPOINTS = f"keypoints:{VERSION}"  # Stored like a recipe's tables, and so are the region maps.
REGION_MAPS = "region-maps"
THUMBNAILS, THUMBNAIL_SIDE = "thumbnails", 384
