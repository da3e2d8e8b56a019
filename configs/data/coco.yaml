format: coco
split_by: auto
