import torch
from iree.turbine import aot


def convert():
    return aot.export(torch.nn.Linear(2, 2), torch.rand(2, 2))


convert()  # the workaround: no global holds the module
