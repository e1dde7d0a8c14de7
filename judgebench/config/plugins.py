"""Finds the class that a config names. Only config may name code: never pass a name from a data file or a run."""

import inspect
import pkgutil
import sys
from importlib import import_module, invalidate_caches
from pathlib import Path
from typing import Any

from judgebench.errors import InputError
from judgebench.messages import worded


def plugin_class(key: str, name: str, base: type, package: str) -> Any:
    """Finds the subclass of `base` that a key names.

    `name` is `module.Class`, which the working folder may hold, or one of our modules in `package`.
    """
    module, _, attribute = name.rpartition(".")
    plugin = users_object(key, module, attribute) if module else _built_in(key, name, base, package)
    if not (isinstance(plugin, type) and issubclass(plugin, base)):
        raise InputError(
            worded("plugin_of_other_class", key=key, name=name, module=base.__module__, name2=base.__name__)
        )
    if inspect.isabstract(plugin):
        raise InputError(
            worded(
                "plugin_incomplete",
                key=key,
                name=name,
                abstractmethods=", ".join(sorted(vars(plugin)["__abstractmethods__"])),
            )
        )
    return plugin


def built_in_classes(base: type, package: str) -> dict[str, Any]:
    """Gives our own classes of a kind, by the names of their modules."""
    by_module = {name: _defined_in(f"{package}.{name}", base) for name in _modules_of(package)}
    return {name: classes[-1] for name, classes in by_module.items() if classes}


def _modules_of(package: str) -> list[str]:
    return [module.name for module in pkgutil.iter_modules(import_module(package).__path__)]


def _defined_in(module: str, base: type) -> list[type]:
    classes = (
        member
        for member in vars(import_module(module)).values()
        if isinstance(member, type) and issubclass(member, base)
    )
    return [kind for kind in classes if kind.__module__.startswith(module) and not inspect.isabstract(kind)]


def _built_in(key: str, name: str, base: type, package: str) -> type:
    if name in _modules_of(package) and (classes := _defined_in(f"{package}.{name}", base)):
        return classes[-1]
    raise InputError(worded("plugin_unknown", key=key, name=name, ours=", ".join(built_in_classes(base, package))))


def users_function(key: str, typed: str, folder: Path | None = None) -> Any:
    """Imports the function that is typed as `app/bot.py:reply` or `app.bot.reply`."""
    written, _, name = typed.rpartition(":" if ":" in typed else ".")
    written = written.removesuffix(".py")
    module, file = written.replace("/", "."), (folder or Path()) / Path(f"{written}.py").expanduser()
    if "/" in written and file.is_file():
        # As `python app/bot.py` does, so that it can import its neighbours.
        if (neighbours := str(file.parent.resolve())) not in sys.path:
            sys.path.insert(0, neighbours)
        if not all(part.isidentifier() for part in written.split("/")):
            module = file.stem
    return users_object(key, module, name)


def users_object(key: str, module: str, attribute: str = "") -> Any:
    """Imports an attribute of a user's module. Whatever the import raises becomes an InputError."""
    # Last, so that a file in the working folder hides no installed package.
    if (folder := str(Path.cwd())) not in sys.path:
        sys.path.append(folder)
    invalidate_caches()
    try:
        return getattr(import_module(module), attribute)
    except SystemExit as stop:
        raise InputError(worded("function_exits_on_import", module=module, code=stop.code)) from None
    except Exception as error:  # whatever the user's module raises is bad input, not our bug
        raise InputError(
            worded(
                "plugin_unloadable", key=key, module=module, attribute=attribute, name=type(error).__name__, error=error
            )
        ) from error
