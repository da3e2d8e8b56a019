format: photos
split_by: auto
