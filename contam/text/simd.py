"""Vector operations for Numba kernels, in portable LLVM. None of them checks bounds."""

from collections.abc import Callable
from typing import Any

from llvmlite import ir
from numba import types
from numba.extending import intrinsic

WIDTH = 64  # bytes handled at once
_BYTE = ir.IntType(8)
_WORD = ir.IntType(64)
_VECTOR = ir.VectorType(_BYTE, WIDTH)


def _operation(emit: Callable[..., Any], arrays: int) -> Any:
    """Make a function of (array, index) or (source, index, target, index) from code that is given their addresses."""

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        addresses = []
        for at in range(0, len(values), 2):
            array = context.make_array(signature.args[at])(context, builder, values[at])
            addresses.append(builder.gep(array.data, [values[at + 1]]))
        return emit(builder, *addresses)

    def reads(_: Any, array: Any, index: Any) -> Any:
        return types.uint64(array, types.int64), generate

    def writes(_: Any, source: Any, index: Any, target: Any, position: Any) -> Any:
        return types.uint64(source, types.int64, target, types.int64), generate

    return intrinsic(reads if arrays == 1 else writes)


def _load(builder: Any, address: Any, kind: Any = _VECTOR) -> Any:
    return builder.load(builder.bitcast(address, kind.as_pointer()), align=1)


def _store(builder: Any, value: Any, address: Any) -> None:
    builder.store(value, builder.bitcast(address, value.type.as_pointer()), align=1)


def _repeated(byte: int, width: int = WIDTH) -> Any:
    return ir.Constant(ir.VectorType(_BYTE, width), [ir.Constant(_BYTE, byte)] * width)


def _within(builder: Any, vector: Any, ranges: str) -> Any:
    """Say of each byte whether it is in one of `ranges`, which are pairs of first and last characters."""
    inside = None
    width = vector.type.count
    for first, last in zip(map(ord, ranges[::2]), map(ord, ranges[1::2]), strict=True):
        if first == last:
            test = builder.icmp_unsigned("==", vector, _repeated(first, width))
        else:  # Moved to the foot of the signed bytes, a range takes one comparison, even on x86.
            moved = builder.add(vector, _repeated((0x80 - first) % 256, width))
            test = builder.icmp_signed("<=", moved, _repeated(last - first - 0x80, width))
        inside = test if inside is None else builder.or_(inside, test)
    return inside


def byte_mask(ranges: str, width: int = WIDTH) -> Any:
    """Make `f(array, index)`, whose bit k says whether byte index + k is in `ranges`, such as `"azAZ__"`."""

    def emit(builder: Any, address: Any) -> Any:
        inside = _within(builder, _load(builder, address, ir.VectorType(_BYTE, width)), ranges)
        return builder.zext(builder.bitcast(inside, ir.IntType(width)), _WORD)

    return _operation(emit, arrays=1)


def _fold_ascii(builder: Any, source: Any, target: Any) -> Any:
    vector = _load(builder, source)
    lower_case = builder.or_(vector, _repeated(0x20))  # Digits have that bit already.
    kept = builder.or_(_within(builder, vector, "09"), _within(builder, lower_case, "az"))
    _store(builder, builder.select(kept, lower_case, _repeated(ord(" "))), target)
    return _WORD(0)


def _copy16(builder: Any, source: Any, target: Any) -> Any:
    _store(builder, _load(builder, source, ir.VectorType(_BYTE, 16)), target)
    return _WORD(0)


def _copy64(builder: Any, source: Any, target: Any) -> Any:
    _store(builder, _load(builder, source), target)
    return _WORD(0)


def _prefetch(builder: Any, address: Any) -> Any:
    number = ir.IntType(32)
    pointer = _BYTE.as_pointer()
    kind = ir.FunctionType(ir.VoidType(), [pointer, number, number, number])
    hint = [number(0), number(3), number(1)]  # for reading, into every cache, as data
    function = builder.module.declare_intrinsic("llvm.prefetch", [pointer], kind)
    builder.call(function, [builder.bitcast(address, pointer), *hint])
    return _WORD(0)


# fold_ascii(source, i, target, o) writes WIDTH bytes: letters in lower case, digits, and a space for any other.
fold_ascii = _operation(_fold_ascii, arrays=2)
copy16 = _operation(_copy16, arrays=2)
copy64 = _operation(_copy64, arrays=2)
prefetch = _operation(_prefetch, arrays=1)
load64 = _operation(lambda builder, address: _load(builder, address, _WORD), arrays=1)


def _trailing_zeros(_: Any, word: Any) -> Any:
    return types.int64(types.uint64), lambda _, builder, __, values: builder.cttz(values[0], ir.IntType(1)(0))


trailing_zeros = intrinsic(_trailing_zeros)  # 64 for no bits


def _ones(_: Any, word: Any) -> Any:
    return types.uint64(types.uint64), lambda _, builder, __, values: builder.ctpop(values[0])


ones = intrinsic(_ones)
