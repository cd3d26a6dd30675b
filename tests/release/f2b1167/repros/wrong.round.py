print("1.0 right")
