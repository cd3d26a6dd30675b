# /// script
# dependencies = ["torch==2.8.0"]
# ///
"""An integer-only keyword spotter, exported with iree-turbine and checked against eager PyTorch."""
import iree.runtime as rt
import numpy as np
import torch
from iree.turbine import aot


def requantize(accumulated, multiplier, shift):
    scaled = accumulated * multiplier
    return scaled >> shift


class Dense(torch.nn.Module):
    def __init__(self, inputs, outputs):
        super().__init__()
        self.register_buffer("weights", torch.randint(-8, 8, (inputs, outputs), dtype=torch.int32))
        self.register_buffer("bias", torch.randint(-50, 50, (outputs,), dtype=torch.int32))

    def forward(self, x):
        return (x.unsqueeze(2) * self.weights).sum(1, dtype=torch.int32) + self.bias


class Spotter(torch.nn.Module):
    def __init__(self):
        super().__init__()
        self.hidden = Dense(40, 24)
        self.scores = Dense(24, 6)

    def forward(self, features):
        hidden = requantize(self.hidden(features), 77, 10).clamp(-128, 127)
        scores = self.scores(hidden)
        return scores - scores.amax(1, keepdim=True)


torch.manual_seed(3)
model = Spotter()
features = torch.randint(-20, 20, (8, 40), dtype=torch.int32)
binary = aot.export(model, args=(features,)).compile(save_to=None)
config = rt.Config("local-task")
module = rt.load_vm_module(rt.VmModule.copy_buffer(config.vm_instance, binary.map_memory()), config)
np.testing.assert_array_equal(module.main(features.numpy()).to_host(), model(features).numpy())
