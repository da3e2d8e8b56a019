format: table # a sheet alone, for `check`
