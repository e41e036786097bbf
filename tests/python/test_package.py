"""What the package shows to `dir`, `help` and an editor."""

import inspect
import pkgutil

import jitform as jf

MODULES = ["datafusion", "interceptors", "polars", "spark"]


def public_names():
    """Each public module, function and class, and each public method and property of a class."""
    found = {f"jf.{name}": getattr(jf, name) for name in jf.__all__}
    for module in (getattr(jf, name) for name in MODULES):
        found |= {f"{module.__name__}.{name}": getattr(module, name) for name in module.__all__}
    for name, value in found.items():
        if inspect.ismodule(value) or inspect.isfunction(value) or inspect.isclass(value):
            yield name, value
        if inspect.isclass(value):
            for member in vars(value):
                held = getattr(value, member, None)
                is_code = inspect.isroutine(held) or isinstance(held, property)
                if is_code and not member.startswith("_"):
                    yield f"{name}.{member}", held


def test_only_the_documented_modules_are_public():
    found = [module.name for module in pkgutil.iter_modules(jf.__path__)]
    assert sorted(name for name in found if not name.startswith("_")) == MODULES


def test_every_public_name_has_a_docstring():
    names = dict(public_names())
    assert {"jf.TransformProgram.run", "jf.Expr.type", "jitform.spark.transform"} <= set(names)
    # A dataclass or a named tuple without one is given its signature.
    lacking = [
        name
        for name, value in names.items()
        if not value.__doc__ or value.__doc__.startswith(f"{name.rpartition('.')[2]}(")
    ]
    assert lacking == []
