pip install toy
