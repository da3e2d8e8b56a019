"""Bodies of known weight, written as the files a farm would give."""
