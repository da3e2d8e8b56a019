format: parts
