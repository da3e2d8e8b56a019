format: yolo
split_by: auto
