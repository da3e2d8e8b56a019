format: lisap
split_by: auto
