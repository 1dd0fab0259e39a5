"""Local keypoints: finding them, voting with them, and checking that two pictures share a thing."""
