# /// script
# dependencies = ["numpy"]
#
# [tool.repro-matrix]
# bug = "Memory leak in DeviceArray.to_host, with nanobind's leak warnings at exit"
# summary = "Reading device arrays back to the host: of 50 arrays of 8 MB none is kept, yet none is freed."
# fix = "https://github.com/iree-org/iree/pull/23792"
# needs = "iree-rt"
# larger-than = "200MB"
#
# [[tool.repro-matrix.expect]]
# builds = "iree-base-runtime==3.11.0"
# ///
import numpy as np
from iree import runtime

device = runtime.get_device("local-sync")
frame = np.ones((1024, 2048), dtype=np.float32)
for _ in range(50):
    runtime.asdevicearray(device, frame).to_host()
