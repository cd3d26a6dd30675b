# /// script
# dependencies = ["numpy"]
#
# [tool.repro-matrix]
# bug = "Memory leak when tensors are imported with from_dlpack_capsule"
# summary = "Handing arrays to the runtime through DLPack: of 50 arrays of 8 MB none is kept, yet none is freed."
# report = "https://github.com/iree-org/iree/issues/20849"
# fix = "https://github.com/iree-org/iree/pull/20988"
# needs = "iree-rt"
# larger-than = "200MB"
#
# [[tool.repro-matrix.expect]]
# builds = ["iree-runtime>=20240621.931", "iree-base-runtime<=3.4.0"]
#
# [[tool.repro-matrix.expect]]
# builds = "iree-runtime<=20240410.859"
# outcome = "error"
# match = "AttributeError"
# unrelated = true
# ///
import numpy as np
from iree import runtime

ALIGNMENT = 64  # the CPU devices import no memory that is aligned to less
BATCH_BYTES = 8 * 1024 * 1024


def next_batch():
    spare = np.full(BATCH_BYTES + ALIGNMENT, 7, dtype=np.int8)
    start = ALIGNMENT - spare.ctypes.data % ALIGNMENT
    return spare[start : start + BATCH_BYTES]


device = runtime.get_device("local-sync")
for _ in range(50):
    device.from_dlpack_capsule(next_batch().__dlpack__())
