"""Arithmetic on a few sequences at once, for kernels.

An array element of dtype `NUMBER` holds one float64 for each of `LANES` sequences. `get` makes it a value
with + - * /, and `put` stores one. The values are LLVM vectors, which compile to whatever the processor has.
"""

import math
import operator
from typing import Any

import numpy as np
from llvmlite import ir
from numba import carray, extending, from_dtype, types
from numba.extending import models, overload, register_model

from rearing.stacks.compiling import subroutine
from rearing.stacks.memory import LANES

NUMBER = np.dtype([("lanes", np.float64, (LANES,))])
_VECTOR = ir.VectorType(ir.DoubleType(), LANES)

intrinsic: Any = extending.intrinsic  # Callers leave out the first parameter, which mypy cannot know.


class _Lanes(types.Type):
    pass


_lanes = _Lanes("lanes")
_element = from_dtype(NUMBER)
register_model(_Lanes)(lambda manager, kind: models.PrimitiveModel(manager, kind, _VECTOR))


@intrinsic
def constant(typing: Any, value: Any) -> Any:
    """One float in every lane."""

    def build(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        vector = _VECTOR(None)
        for lane in range(LANES):
            vector = builder.insert_element(vector, arguments[0], ir.IntType(32)(lane))
        return vector

    return _lanes(types.float64), build


@intrinsic
def get(typing: Any, element: Any) -> Any:
    """The value of an array's element."""

    def build(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return builder.load(builder.bitcast(arguments[0], _VECTOR.as_pointer()), align=8)

    return _lanes(_element), build


@intrinsic
def put(typing: Any, element: Any, value: Any) -> Any:
    """Stores a value in an array's element."""

    def build(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        builder.store(arguments[1], builder.bitcast(arguments[0], _VECTOR.as_pointer()), align=8)
        return context.get_dummy_value()

    return types.void(_element, _lanes), build


@intrinsic
def larger(typing: Any, left: Any, right: Any) -> Any:
    """NaN on the left stays NaN."""

    def build(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return builder.select(builder.fcmp_ordered("<", *arguments), arguments[1], arguments[0])

    return _lanes(_lanes, _lanes), build


@intrinsic
def _lowest_bits_as_exponent(typing: Any, value: Any) -> Any:
    def build(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        integers = ir.VectorType(ir.IntType(64), LANES)
        shifted = builder.shl(builder.bitcast(arguments[0], integers), integers([52] * LANES))
        return builder.bitcast(shifted, _VECTOR)

    return _lanes(_lanes), build


@intrinsic
def _address(typing: Any, array: Any) -> Any:
    def build(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return context.make_array(array)(context, builder, arguments[0]).data

    return types.CPointer(_element)(array), build


def _define(instruction: str, *operators: Any) -> None:
    @intrinsic
    def apply(typing: Any, left: Any, right: Any) -> Any:
        def build(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
            return getattr(builder, instruction)(*arguments, flags=["contract"])

        return _lanes(_lanes, _lanes), build

    def choose(left: Any, right: Any) -> Any:
        return (lambda left, right: apply(left, right)) if left == right == _lanes else None

    for each in operators:
        overload(each)(_without_annotations(choose))


def _without_annotations(function: Any) -> Any:
    """Numba wants a chooser's signature to equal its choice's, and a lambda has no annotations."""
    function.__annotations__ = {}
    return function


_define("fadd", operator.add, operator.iadd)
_define("fsub", operator.sub)
_define("fmul", operator.mul)
_define("fdiv", operator.truediv)


_SERIES = tuple(1 / math.factorial(power) for power in range(12, -1, -1))
_ROUNDER = (
    1.5 * 2.0**52 + 1023
)  # Adding it rounds to an integer, and leaves that, biased, in the lowest bits.


@subroutine
def exp(x: Any) -> Any:
    """exp(x) for x <= 0, as 2**k exp(rest). It is 0 where the result would be subnormal."""
    x = larger(x, constant(-1023 * math.log(2)))
    rounded = x * constant(1 / math.log(2)) + constant(_ROUNDER)
    rest = x - (rounded - constant(_ROUNDER)) * constant(math.log(2))
    series = constant(0.0)
    for coefficient in _SERIES:
        series = series * rest + constant(coefficient)
    return series * _lowest_bits_as_exponent(rounded)


@subroutine
def shaped(array: Any, shape: tuple[int, ...]) -> Any:
    """An unchecked reshape of a contiguous array, through which the compiler can follow constant sizes."""
    return carray(_address(array), shape)


@subroutine
def add_product(out: Any, left: Any, right: Any) -> None:
    """out += left @ right, in tiles of 3 by 3 that stay in registers.

    At an edge the last row or column stands in for the missing ones, and is given the same value again.
    """
    rows, columns = out.shape
    for i in range(0, rows, 3):
        i0, i1, i2 = np.uintp(i), np.uintp(min(i + 1, rows - 1)), np.uintp(min(i + 2, rows - 1))
        for j in range(0, columns, 3):
            j0, j1, j2 = np.uintp(j), np.uintp(min(j + 1, columns - 1)), np.uintp(min(j + 2, columns - 1))
            s00, s01, s02 = get(out[i0, j0]), get(out[i0, j1]), get(out[i0, j2])
            s10, s11, s12 = get(out[i1, j0]), get(out[i1, j1]), get(out[i1, j2])
            s20, s21, s22 = get(out[i2, j0]), get(out[i2, j1]), get(out[i2, j2])
            for k in range(len(right)):
                a0, a1, a2 = get(left[i0, k]), get(left[i1, k]), get(left[i2, k])
                b0, b1, b2 = get(right[k, j0]), get(right[k, j1]), get(right[k, j2])
                s00, s01, s02 = s00 + a0 * b0, s01 + a0 * b1, s02 + a0 * b2
                s10, s11, s12 = s10 + a1 * b0, s11 + a1 * b1, s12 + a1 * b2
                s20, s21, s22 = s20 + a2 * b0, s21 + a2 * b1, s22 + a2 * b2
            put(out[i0, j0], s00), put(out[i0, j1], s01), put(out[i0, j2], s02)
            put(out[i1, j0], s10), put(out[i1, j1], s11), put(out[i1, j2], s12)
            put(out[i2, j0], s20), put(out[i2, j1], s21), put(out[i2, j2], s22)
