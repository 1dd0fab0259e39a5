"""Moving one signature's weight onto another's: exactly, greedily or in part."""
