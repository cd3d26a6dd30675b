import gc

import torch
from iree.turbine import aot


def convert():
    return aot.export(torch.nn.Linear(2, 2), torch.rand(2, 2))


module = convert()
module = None  # the workaround: the context goes while Python is whole
gc.collect()
