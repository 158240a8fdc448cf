"""A PyTorch two-layer network against the reference. Run: python examples/torch_two_layer.py"""

import torch
from torch.nn.functional import binary_cross_entropy_with_logits

from exactperc.testing import assert_gradient, conform


def check_a_model():
    torch.manual_seed(0)
    model = torch.nn.Sequential(torch.nn.Linear(20, 16), torch.nn.Tanh(), torch.nn.Linear(16, 1))
    x, label = torch.randn(8, 20), torch.randint(2, (8,)).float()
    binary_cross_entropy_with_logits(model(x)[:, 0], label).backward()

    gradient = [parameter.grad for parameter in model.parameters()]
    assert_gradient(model, x, label, gradient, loss="bce", reduction="mean")
    print("float32 autograd is within its rounding-error bound")


def two_layer_gradient(W, b, v, c, x, label):
    W, b, v, c, x = (torch.tensor(t, dtype=torch.float64).requires_grad_() for t in (W, b, v, c, x))
    z = v @ torch.tanh(W @ x + b) + c
    binary_cross_entropy_with_logits(2 * z, z.new_tensor(label > 0)).backward()
    return {"W": W.grad, "b": b.grad, "v": v.grad, "c": c.grad}


if __name__ == "__main__":
    check_a_model()
    print(conform("two-layer-gradient", two_layer_gradient))
