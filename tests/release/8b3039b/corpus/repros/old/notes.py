print("Crashed on 2.0 only.")
