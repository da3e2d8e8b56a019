# A CSV or XLSX sheet of body measurements and weights. Columns are found by their headers, unless named here.
format: table
target: null # the column of weights
features: null # [chest_girth,body_length]; by default every body measurement, and age
animal: null # the column of ids; an animal's rows stay in one fold
posture: null # of a sheet with standing and lying animals; by default the commoner
