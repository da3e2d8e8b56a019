format: instance_masks
split_by: auto
