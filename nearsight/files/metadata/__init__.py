"""What a picture's file says about itself, in EXIF, IPTC and XMP."""
