"""A PyTorch module, as equations. It runs forwards once, only to show which operations it uses."""

import inspect
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any, NoReturn

import torch
from torch.overrides import TorchFunctionMode
from torch.utils._python_dispatch import TorchDispatchMode

from exactperc.errors import InputError
from exactperc.networks.arithmetic.doubles import to_doubles
from exactperc.networks.network import Network, Slot
from exactperc.networks.sources.arrays import dtype_name, to_exact
from exactperc.networks.sources.pytorch.operations import MASKABLE, MOVES, RULES
from exactperc.networks.sources.pytorch.tape import Tape, Unsupported, axes, tensors_in

# These read only the shape and the dtype of their argument.
_SHAPE_ONLY = {
    pattern.format(kind)
    for kind in ("empty", "zeros", "ones", "full")
    for pattern in ("{}_like", "new_{}")
} | {"_nested_tensor_from_mask_left_aligned"}
_RANDOM = "it draws random numbers, as dropout does: call .eval(), or set dropout to 0"


@torch.inference_mode(False)  # in which PyTorch would not split its operations into basic ones
def from_module(module: Any, x: Any) -> Network:
    """A tuple of tensors is several arguments. Of several results, the first is the output."""
    module = getattr(module, "_orig_mod", module)  # what torch.compile wraps
    network = Network("list", description=type(module).__name__)
    tape = Tape(network)
    for number, (name, parameter) in enumerate(module.named_parameters()):
        array = tape.given("parameter", name, parameter, to_exact(parameter, name))
        frozen, shape = not parameter.requires_grad, tuple(parameter.shape)
        network.parameters.append(Slot(array, shape, name, f"[{number}]", frozen=frozen))
    several = isinstance(x, tuple) and any(map(torch.is_tensor, x))
    named = {f"[{number}]": part for number, part in enumerate(x)} if several else {"": x}
    arguments = [_argument(tape, module, part, path) for path, part in named.items()]
    if isinstance(module, torch.nn.MultiheadAttention) and not several:
        arguments *= 3
    try:
        with torch.no_grad(), _without_cached_casts(), _Exits(tape), _Recorder(tape):
            output = next(tensors_in(module(*arguments)), None)
    except InputError:
        raise
    except (RuntimeError, TypeError, ValueError, IndexError, AssertionError) as error:
        reason = " ".join(str(error).split())
        raise InputError(f"the {network.description} cannot run on x: {reason}") from error
    if output is None or not tape.follows(output):
        raise InputError(f"the {network.description} returns no tensor made from x or its weights")
    try:
        network.output = network.model.define("output", tape.read(output), axes(output.shape))
    except Unsupported as reason:
        raise InputError(f"the output of the {network.description} is refused: {reason}") from None
    network.output_shape = tuple(output.shape)
    return network


def _argument(tape: Tape, module: Any, x: Any, path: str) -> Any:
    """A tensor to run the module on. The equations get the exact numbers instead."""
    if path and (not torch.is_tensor(x) or not x.is_floating_point()):
        return x
    exact, parameters = to_exact(x, f"x{path}"), list(module.parameters())
    device = parameters[0].device if parameters else None
    looks_up = any(isinstance(part, torch.nn.Embedding) for part in module.modules())
    if looks_up and exact.values.dtype.kind == "i":
        return torch.tensor(exact.values, device=device)
    own = x.dtype if torch.is_tensor(x) and x.is_floating_point() else torch.float64
    dtypes = [parameter.dtype for parameter in parameters] or [own]
    dtype = own if own in dtypes else dtypes[0]
    tensor = torch.tensor(to_doubles(exact.values), dtype=dtype, device=device).contiguous()
    name = tape.given("input", f"x{path}", tensor, exact)
    tape.network.inputs.append(Slot(name, exact.values.shape, f"x{path}", path))
    tape.own(tensor)
    return tensor


@contextmanager
def _without_cached_casts() -> Iterator[None]:
    """Under autocast, a weight's copy from an earlier pass would look like a constant."""
    before = torch.is_autocast_cache_enabled()
    torch.set_autocast_cache_enabled(False)
    try:
        yield
    finally:
        torch.set_autocast_cache_enabled(before)


class _Recorder(TorchDispatchMode):  # type: ignore[no-untyped-call]
    def __init__(self, tape: Tape) -> None:
        super().__init__()  # type: ignore[no-untyped-call]
        self.tape = tape

    @classmethod
    def _should_skip_dynamo(cls) -> bool:
        return False  # True would import PyTorch's compiler, which takes seconds.

    def __torch_dispatch__(self, func: Any, types: Any, args: Any = (), kwargs: Any = None) -> Any:
        name, kwargs = func.overloadpacket.__name__, kwargs or {}
        try:
            return self._record(func, name.removesuffix("_"), args, kwargs)
        except Unsupported as reason:
            _refuse(name, str(reason))

    def _record(self, func: Any, name: str, args: Any, kwargs: dict[str, Any]) -> Any:
        tape, rule = self.tape, RULES.get(name)
        if not rule and torch.Tag.nondeterministic_seeded in func.tags:
            raise Unsupported(_RANDOM)
        followed = name not in _SHAPE_ONLY and any(map(tape.follows, tensors_in((args, kwargs))))
        if followed and (name == "detach" or func is torch.ops.aten.view.dtype):
            raise Unsupported("it hides a value from the gradient")
        if name == "lift_fresh":  # how torch.tensor(...) shows
            return tape.own(func(*args, **kwargs))
        if func.is_view or name == "_unsafe_view" or torch.Tag.inplace_view in func.tags:
            result = func(*args, **kwargs)
            if followed and not all(tape.follows(t) or not t.numel() for t in tensors_in(result)):
                raise Unsupported("it made a copy where a view was expected")
            return result
        if func._schema.is_mutable:
            tape.require_writable(kwargs.get("out", args[0]), followed)
        if not followed:
            return tape.own(func(*args, **kwargs))
        if not rule and name not in MOVES:
            raise Unsupported("exactperc has no rule for it")
        # Read the arguments first, since the operation may overwrite one.
        with tape.reading(allows_infinity=name in MASKABLE):
            body = rule(tape, *args, **kwargs) if rule else tape.moved(func, args, kwargs)
        result = tape.own(func(*args, **kwargs))
        tape.write(name, result, body)
        tape.network.dtypes.add(dtype_name(next(tensors_in(result)).dtype))
        return result


class _Exits(TorchFunctionMode):
    """Refuses the ways out of PyTorch. While it is active, PyTorch also uses no fused layers."""

    def __init__(self, tape: Tape) -> None:
        super().__init__()
        self.tape = tape

    def __torch_function__(self, func: Any, types: Any, args: Any = (), kwargs: Any = None) -> Any:
        name = getattr(func, "__name__", "")
        exits = "tolist", "numpy", "__array__", "__dlpack__", "data_ptr", "item"
        if name in exits and self.tape.follows(args[0]):
            _refuse(name, "it takes a value out of PyTorch")
        if name == "multi_head_attention_forward":
            self.tape.expect_scale(args[3] // args[4])  # the width over the heads
        elif name == "scaled_dot_product_attention" and not (kwargs or {}).get("scale"):
            self.tape.expect_scale(next(tensors_in((args, kwargs))).shape[-1])
        try:
            return func(*args, **(kwargs or {}))
        finally:
            self.tape.meanings.clear()


def _refuse(operation: str, reason: str) -> NoReturn:
    frame = inspect.currentframe()
    while frame and not isinstance(frame.f_locals.get("self"), torch.nn.Module):
        frame = frame.f_back
    owner = type(frame.f_locals["self"]).__name__ if frame else "the module"
    raise InputError(
        f"{owner} uses the operation {operation}, which is refused: {reason}"
    ) from None
