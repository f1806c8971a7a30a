"""Two differentiable stacks: over whole sequences (the functions), or step by step (the classes)."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from rearing.stacks.functions import nondeterministic, superposition
    from rearing.stacks.plain import NondeterministicStack, SuperpositionStack

__all__ = ["NondeterministicStack", "SuperpositionStack", "nondeterministic", "superposition"]


def __getattr__(name: str) -> Any:
    # Loaded on first use, so that `rearing.stacks.memory` can be imported without torch.
    if name not in __all__:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{'plain' if name.endswith('Stack') else 'functions'}"), name)
