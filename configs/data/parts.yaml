format: parts
split_by: auto
