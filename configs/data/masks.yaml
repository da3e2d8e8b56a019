format: masks
split_by: day # ids made from day and weight do not follow a pig from one day to the next
