"""`reduce`: keeps the environments, and varies the repro."""
