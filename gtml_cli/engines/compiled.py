"""Runs the engines' own functions under numba, for work large enough to repay loading it."""

import functools
import os
from collections.abc import Callable
from typing import Any, cast
lazy import hashlib
lazy from pathlib import Path

lazy import numba
lazy import platformdirs
lazy from numba.extending import overload, register_jitable

lazy from gtml_cli.engines.simd import BODIES, KEEP_ORDER

# Sums may be reordered and fused. Infinities keep their meaning: a weight of 0 has log -inf.
_OPTIONS = {"error_model": "numpy", "forceinline": True, "fastmath": {"reassoc", "contract"}}
_unregistered: list[Callable[..., Any]] = []
_bodies: dict[Callable[..., Any], Callable[..., Any]] = {}


def compilable[Function: Callable[..., Any]](function: Function) -> Function:
    """Mark a function as one that compiled loops may call. It is returned unchanged."""
    _unregistered.append(function)
    return function


def compiled_as[Function: Callable[..., Any]](
    body: Callable[..., Any],
) -> Callable[[Function], Function]:
    """Give a numpy function the body that it has when compiled. It is returned unchanged."""

    def note(function: Function) -> Function:
        _bodies[function] = body
        _unregistered.append(function)
        return function

    return note


def thread_count() -> int:
    """The cores that this process may use, or what NUMBA_NUM_THREADS says."""
    return int(numba.config.NUMBA_NUM_THREADS)


@functools.cache
def _compile(loop: Callable[..., Any]) -> Any:
    _register_primitives()
    while _unregistered:
        if (function := _unregistered.pop()) in _bodies:
            _overload(function, _bodies[function], _OPTIONS)
        else:
            register_jitable(**_OPTIONS)(function)

    folder = _cache_folder()
    # numba reads its cache folder once, as it wraps the function.
    usual_folder, numba.config.CACHE_DIR = numba.config.CACHE_DIR, folder
    try:
        return numba.njit(cache=folder is not None, nogil=True, **_OPTIONS)(_bodies.get(loop, loop))
    finally:
        numba.config.CACHE_DIR = usual_folder


def compile_loop[Function: Callable[..., Any]](loop: Function) -> Function:
    """`loop` as machine code, compiled once and then loaded from the user's cache folder."""
    return cast(Function, _compile(loop))


@functools.cache
def _cache_folder() -> str | None:
    """A folder named after the engines' source: numba would not notice an edit to a callee."""
    source = b"".join(path.read_bytes() for path in sorted(Path(__file__).parent.rglob("*.py")))
    folder = platformdirs.user_cache_path("gtml") / hashlib.sha256(source).hexdigest()[:16]
    try:
        folder.mkdir(parents=True, exist_ok=True)
    except OSError:
        return None
    return str(folder) if os.access(folder, os.W_OK) else None


@functools.cache
def _register_primitives() -> None:
    for primitive, body in BODIES.items():
        in_order = {**_OPTIONS, "fastmath": {"contract"}}
        _overload(primitive, body, in_order if body in KEEP_ORDER else _OPTIONS)


def _overload(function: Any, body: Callable[..., Any], options: dict[str, Any]) -> None:
    chooser = functools.wraps(body)(lambda *_: body)
    overload(function, jit_options=options, strict=False)(chooser)
