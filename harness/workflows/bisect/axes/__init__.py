# SHIM: this whole package. Use harness.axes.
