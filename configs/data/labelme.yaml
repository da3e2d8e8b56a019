format: labelme
split_by: auto
