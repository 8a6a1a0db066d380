"""A user's callable as one run of a study finds it: what it is made of, and so whether it is unchanged."""

import copyreg
import dataclasses
import dis
import hashlib
import inspect
import os
import re
import sys
import threading
import uuid
from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from types import CodeType, FunctionType, GetSetDescriptorType, MemberDescriptorType, MethodType, ModuleType
from typing import Any
from weakref import WeakValueDictionary

import cloudpickle
import numpy as np

from firth.base.keys import fingerprint

_PYTHON = sys.base_prefix, sys.base_exec_prefix
_COMPUTING = re.compile(
    r"""_?(abc|bisect|collections|functools|heapq|operator|random|struct)(\.abc)?
    | builtins | cmath | copy | copyreg | dataclasses | enum | itertools | math | re | statistics | string | typing
    | hashlib | _hashlib | unicodedata | zlib
    | numpy(\.(_core|dtypes|fft|lib|linalg|ma|polynomial|random)(\..+)?)?
    | scipy(\.(cluster|linalg|optimize|sparse|spatial|special|stats)(\..+)?)?
    | gensim(\.models(\.(doc2vec|fasttext|keyedvectors|phrases|word2vec))?)?
    | firth\.(base\.errors|probes\.association|vectors\.vectors)""",
    re.VERBOSE,
)
_REACHING_OUT = re.compile(
    r"""_*(load(?!ing)|open|read).* | .*(_file|_format|Corpus|Sentences?|DataSource|memmap)
    | fromfile | fromregex | genfromtxt | input | io | os | sys | datasets | downloader | corpora | utils | ctypeslib
    | eval | exec | getattr | globals | locals | vars | attrgetter | methodcaller
    | __(?!(init|post_init|call|name|newobj|setattr|len|getitem|contains|iter)__)\w+__""",
    re.VERBOSE,
)


def only_computes(module: str) -> bool:
    file = getattr(sys.modules.get(module), "__file__", None)
    if module in sys.stdlib_module_names and file and not file.startswith(_PYTHON):  # Such as a user's statistics.py.
        return False
    return bool(_COMPUTING.fullmatch(module))


def reaches_out(name: str) -> bool:
    """Whether those libraries use this name for reading a file, or for reaching what the code does not name."""
    return bool(_REACHING_OUT.fullmatch(name))


def version_of(module: str) -> str:
    """Empty for Python's own modules."""
    package = module.partition(".")[0]
    return "" if package in sys.stdlib_module_names else str(__import__(package).__version__)


_ATOMS = (type(None), type(...), type(NotImplemented), bool, int, float, complex, bytes)
_BOOKKEEPING = {
    *("__annotations__", "__annotate_func__", "__annotations_cache__", "__doc__", "__firstlineno__", "__module__"),
    *("__dataclass_fields__", "__dataclass_params__", "__orig_bases__", "__slotnames__", "_abc_impl"),
}
"""What Python notes in a class for its own use."""


class Unknowable(Exception):
    """Names what the code uses that could change unseen."""


class Contents:
    """Describes values as nested lists of text. Where code lies is left out, so a notebook's cell may be run again.

    Only what it knows is accepted. All else raises `Unknowable`.
    """

    def __init__(self) -> None:
        self.modules: set[ModuleType] = set()
        """The user's own, in which it met code."""
        self._seen: dict[int, tuple[int, object]] = {}
        """Each value is held, so that no other gets its id."""

    def of(self, value: Any) -> object:
        kind = type(value)
        if kind is str and (value == "corpus_file" or os.path.isfile(value)):  # noqa: PTH113 (long names raise)
            raise Unknowable(value)
        if kind is str or kind in _ATOMS:
            return repr(value)
        if kind is tuple:
            return ["tuple", *map(self.of, value)]
        if kind in (set, frozenset) and all(type(each) is str for each in value):  # Each process has its own order.
            return [kind.__name__, *sorted(map(str, map(self.of, value)))]
        if kind is CodeType:
            return self._instructions(value)
        if library := _in_library(value):
            return library
        if id(value) in self._seen:
            return ["again", self._seen[id(value)][0]]
        self._seen[id(value)] = len(self._seen), value
        return [kind.__name__, *map(self.of, self._parts(value))]

    def _parts(self, value: Any) -> Iterator[object]:
        kind = type(value)
        if kind in (list, set, frozenset):
            yield from value
        elif kind is dict:
            yield from value.items()
        elif kind is np.ndarray and not value.dtype.hasobject:
            yield from (str(value.dtype), value.shape, hashlib.sha256(value.tobytes()).hexdigest())
        elif kind is FunctionType:
            yield from self._function(value)
        elif isinstance(value, type):
            yield from self._class(value)
        elif kind is MethodType:
            yield from (value.__func__, value.__self__)
        elif kind in (staticmethod, classmethod):
            yield value.__func__
        elif kind is property:
            yield from (value.fget, value.fset)
        elif kind is cached_property:
            yield value.func
        elif isinstance(value, ModuleType):
            raise Unknowable(f"the module {value.__name__} as a value")
        else:
            yield kind
            yield from _state(value)

    def _instructions(self, code: CodeType) -> object:
        for name in filter(reaches_out, code.co_names):
            raise Unknowable(name)
        imported = [each.argval for each in dis.get_instructions(code) if each.opname == "IMPORT_NAME"]
        for name in [name for name in imported if not only_computes(name) or name.startswith("firth")]:
            raise Unknowable(f"an import of {name or 'a module'} inside a function")
        arguments = code.co_argcount, code.co_posonlyargcount, code.co_kwonlyargcount, code.co_flags
        names = code.co_names, code.co_varnames, code.co_freevars, code.co_cellvars
        steps = code.co_code + code.co_exceptiontable
        return [repr((arguments, names)), steps.hex(), self.of(code.co_consts), *map(version_of, imported)]

    def _function(self, function: Any) -> Iterator[object]:
        self._note(function.__globals__.get("__name__", ""), function.__qualname__)
        code = function.__code__
        yield from (function.__name__, code, function.__defaults__, function.__kwdefaults__, vars(function))
        cells = zip(code.co_freevars, function.__closure__ or (), strict=True)
        closure = {name: cell.cell_contents for name, cell in cells}
        yield from (value for value in closure.values() if not isinstance(value, ModuleType))
        yield from self._reached(code, function.__builtins__ | function.__globals__, closure)

    def _reached(self, code: CodeType, outer: Mapping[str, Any], closure: Mapping[str, Any]) -> Iterator[object]:
        """The global values that code names. Of a module, it is what is taken from it, as in `helpers.LIMIT`."""
        steps = [each for each in dis.get_instructions(code) if each.opname != "EXTENDED_ARG"]
        for place, step in enumerate(steps):
            if step.opname in ("LOAD_GLOBAL", "LOAD_NAME"):
                value = outer.get(step.argval, ...)
            elif step.opname.endswith("DEREF") and isinstance(closure.get(step.argval), ModuleType):
                value = closure[step.argval]
            else:
                continue
            for following in steps[place + 1 :]:
                if not isinstance(value, ModuleType) or following.opname not in ("LOAD_ATTR", "LOAD_METHOD"):
                    break
                if not (only_computes(value.__name__) or value.__name__ == "firth"):
                    self._note(value.__name__, following.argval)
                value = getattr(value, following.argval)
            yield value
        for inner in code.co_consts:
            if isinstance(inner, CodeType):
                yield from self._reached(inner, outer, closure)

    def _class(self, kind: type) -> Iterator[object]:
        self._note(kind.__module__, kind.__qualname__)
        yield from (kind.__name__, type(kind), kind.__bases__)
        yield from (item for item in sorted(vars(kind).items()) if not _is_automatic(*item))
        if dataclasses.is_dataclass(kind):
            yield repr(vars(kind).get("__dataclass_params__"))
            for part in dataclasses.fields(kind):
                defaults = [each for each in (part.default, part.default_factory) if each is not dataclasses.MISSING]
                yield part.name, part.init, part.compare, part.kw_only, defaults

    def _note(self, name: str, used: str) -> None:
        """Code that is installed is not followed, since much of it is compiled or reads files of its own."""
        module, package = sys.modules.get(name), name.partition(".")[0]
        folders = set(str(getattr(module, "__file__", "")).split(os.sep))  # noqa: PTH206
        installed = name != "__main__" and folders & {"site-packages", "dist-packages"}
        if installed or package == "firth" or package in sys.stdlib_module_names:
            raise Unknowable(f"{name}.{used}")
        if module:
            self.modules.add(module)


def _in_library(value: Any) -> list[str] | None:
    """The name and version of a function or class that a library which only computes offers."""
    if not callable(value) or not isinstance(name := getattr(value, "__name__", None), str):
        return None
    home = getattr(value, "__module__", None)
    for module in [home] if home else ["numpy", "numpy.random", "random", "scipy.special"]:  # Some do not say.
        if only_computes(module) and getattr(sys.modules.get(module), name, None) is value:
            if reaches_out(name):
                raise Unknowable(name)
            return [module, name, version_of(module)]
    return None


def _state(value: Any) -> Iterator[object]:
    """What a copy would be made from, and any attributes that its class would leave out of one."""
    yield getattr(value, "__dict__", None)
    recipe = copyreg.dispatch_table.get(type(value), lambda instance: instance.__reduce_ex__(4))(value)
    if isinstance(recipe, str):
        raise Unknowable(recipe)
    yield from (list(part) if isinstance(part, Iterator) else part for part in recipe)
    slots = [each for kind in type(value).__mro__ if "__slots__" in vars(kind) for each in vars(kind).values()]
    yield from (getattr(value, each.__name__, None) for each in slots if isinstance(each, MemberDescriptorType))


def _is_automatic(name: str, member: Any) -> bool:
    """The methods that `dataclass` writes follow from its fields."""
    written = isinstance(member, FunctionType) and "__create_fn__" in inspect.unwrap(member).__code__.co_qualname
    return written or name in _BOOKKEEPING or isinstance(member, GetSetDescriptorType | MemberDescriptorType)


_REGISTRY = threading.Lock()
"""cloudpickle has one list of modules for the whole process."""
_HERE: "WeakValueDictionary[str, Pinned]" = WeakValueDictionary()
"""By digest. Unpacking a class in the process that it came from would replace its methods with copies."""


@dataclass(frozen=True)
class Pinned:
    """Stands in for the callable. Results are filed under its `digest`."""

    value: Any
    digest: str = field(compare=False)
    """Of all that it is made of. Where that cannot be known it is random, so that no other run finds the results."""
    doubt: str = field(default="", compare=False)
    """What it uses that could change unseen."""
    packed: bytes = field(default=b"", compare=False, repr=False)

    @classmethod
    def of(cls, value: Any) -> "Pinned":
        if isinstance(value, Pinned):
            return value
        contents = Contents()
        try:
            digest = fingerprint([sys.version_info[:2], contents.of(value)])
            _HERE[digest] = pinned = cls(value, digest, packed=_packed(value, contents.modules))
        except Exception as error:  # Looking at a user's objects runs their code, which may raise anything.
            doubt = str(error) if isinstance(error, Unknowable) else f"a value that cannot be examined ({error})"
            return cls(value, uuid.uuid4().hex, doubt)
        return pinned

    def __call__(self, *given: Any) -> Any:
        return self.value(*given)

    def __getattr__(self, name: str) -> Any:
        if name == "__name__":
            return getattr(self.value, name, type(self.value).__name__)
        if name.startswith("_"):
            raise AttributeError(name)
        return getattr(self.value, name)

    def __reduce__(self) -> tuple[Any, ...]:
        """A worker gets the very code that was named. What it would import may be older or newer."""
        return (_unpacked, (self.packed, self.digest)) if self.packed else (Pinned, (self.value, self.digest))

    def as_key(self) -> str:
        return self.digest


def _packed(value: object, modules: Collection[ModuleType]) -> bytes:
    with _REGISTRY:
        added = [each for each in modules if each.__name__ not in cloudpickle.list_registry_pickle_by_value()]
        try:
            for module in added:
                cloudpickle.register_pickle_by_value(module)
            return bytes(cloudpickle.dumps(value))
        finally:
            for module in added:
                cloudpickle.unregister_pickle_by_value(module)


def _unpacked(packed: bytes, digest: str) -> Pinned:
    return _HERE.get(digest) or Pinned(cloudpickle.loads(packed), digest, packed=packed)
