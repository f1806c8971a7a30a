"""The guard on the nondeterministic stack's range, shared by its kernel and its plain form.

A run that falls below about e^-708 of the total weight is lost, even in float64. That matters only if later
steps favour it as strongly. Most sequences are cleared by a bound on how much any run can gain. The others
are computed again with FLOOR added to every weight, which is more than was lost. The true totals lie between
the two results, so if those agree, nothing that matters was lost.
"""

import math

from rearing.errors import InputError

FLOOR = math.exp(-690)
SAFE_GAIN = 640.0  # In nats. All the lost runs together, after gaining this much, are below TOLERANCE.
TOLERANCE = 1e-9  # Of a step's total weight.


class Underflow(InputError):
    """The stack's readings could be wrong, so none is given."""

    def __init__(self, message: str = ""):
        super().__init__(
            message
            or "the nondeterministic stack's logits are so far apart that runs which matter are lost to "
            "underflow. Use shorter sequences, or train with a lower learning rate."
        )
