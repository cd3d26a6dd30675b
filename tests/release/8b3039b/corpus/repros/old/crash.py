print("An earlier try.")
