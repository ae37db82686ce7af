"""Serves one Python function to bench, as a worker. Its arguments are FILE, NAME, and `answer` or `score`.

Each request is a line of JSON with an `id`. Each reply is a line with that `id`, and either `returned` or `raised`.
Modules that are slow to import are imported only when needed, because every worker pays for them.
"""

from __future__ import annotations

import importlib.util
import io
import json
import os
import sys
from collections.abc import Awaitable, Callable
from types import ModuleType

TYPE_CHECKING = False
if TYPE_CHECKING:
    from asyncio import AbstractEventLoop


def take_standard_streams() -> tuple[io.BufferedReader, io.BufferedWriter]:
    """Keeps stdin and stdout for bench. The application and its children read nothing, and print to stderr."""
    requests = os.fdopen(os.dup(0), "rb")
    replies = os.fdopen(os.dup(1), "wb")
    with open(os.devnull, "rb") as nothing:
        os.dup2(nothing.fileno(), 0)
    os.dup2(2, 1)
    sys.stdout = sys.stderr
    return requests, replies


def import_file(path: str) -> ModuleType:
    """Imports the file with its own folder and the working folder on the path."""
    folder, file_name = os.path.split(path)
    sys.path[:0] = [folder, os.getcwd()]
    name = os.path.splitext(file_name)[0]

    # A file inside a package is imported by its full name, so that its relative imports work.
    while os.path.isfile(os.path.join(folder, "__init__.py")) and os.path.basename(folder).isidentifier():
        folder, package = os.path.split(folder)
        name = f"{package}.{name}"
    if folder != os.path.dirname(path):
        sys.path.insert(2, folder)
        return importlib.import_module(name.removesuffix(".__init__"))

    spec = importlib.util.spec_from_file_location(name, path)
    assert spec and spec.loader, "a .py file always has a loader"
    module = importlib.util.module_from_spec(spec)
    sys.modules.setdefault(name, module)
    spec.loader.exec_module(module)
    return module


def find_function(path: str, name: str) -> Callable[..., object]:
    module = import_file(path)
    found: object = module
    for attribute in name.split("."):
        found = getattr(found, attribute, None)
    if not callable(found):
        defined = [key for key, value in vars(module).items() if getattr(value, "__module__", None) == module.__name__]
        sys.exit(f"{os.path.basename(path)} has no function `{name}`. It defines: {', '.join(defined) or 'nothing'}")
    return found


def describe(error: Exception) -> str:
    """The traceback, without the frames of this script and of Python's import machinery."""
    import traceback

    frames = error.__traceback__
    while frames and frames.tb_frame.f_code.co_filename.startswith("<"):
        frames = frames.tb_next
    text = "".join(traceback.format_exception(type(error), error, frames))

    # Only its end is stored, so it is shortened: paths start at the working folder, and underlines are left out.
    text = text.replace(f'File "{os.getcwd()}/', 'File "')
    return "\n".join(line for line in text.splitlines() if line.strip(" ^~"))


def to_plain(value: object) -> object:
    """Lets a function return NumPy's numbers and arrays."""
    if hasattr(value, "tolist"):
        return value.tolist()
    raise TypeError(f"the function returned a value of type `{type(value).__name__}`, which JSON cannot hold")


class Server:
    def __init__(self, function: Callable[..., object], role: str) -> None:
        self.function = function
        self.role = role
        self.encoder = json.JSONEncoder(allow_nan=False, default=to_plain)
        self.loop: AbstractEventLoop | None = None

    def reply_to(self, line: bytes) -> str:
        request = json.loads(line)
        request_id = request.pop("id")
        try:
            returned = self.score(request) if self.role == "score" else self.answer(request)
            return self.encoder.encode({"id": request_id, "returned": returned})
        except Exception as error:  # noqa: BLE001 (whatever the application raises is reported to bench)
            return self.encoder.encode({"id": request_id, "raised": describe(error)})

    def answer(self, request: dict[str, object]) -> object:
        returned = self.call(request)
        if isinstance(returned, str):
            return {"text": returned}
        if isinstance(returned, dict):
            return returned
        raise TypeError(f"the function must return a string or a dict, and it returned `{type(returned).__name__}`")

    def score(self, request: dict[str, object]) -> object:
        return {"score": self.call(request["item"], request["reply"], request["seat"])}

    def call(self, *arguments: object) -> object:
        returned = self.function(*arguments)
        if not isinstance(returned, Awaitable):
            return returned
        # One loop serves every call, because an async client's connections belong to the loop that opened them.
        if self.loop is None:
            import asyncio

            self.loop = asyncio.new_event_loop()
            asyncio.set_event_loop(self.loop)
        return self.loop.run_until_complete(returned)


def main() -> None:
    path, name, role = sys.argv[1:]
    sys.argv = [path]
    requests, replies = take_standard_streams()
    try:
        server = Server(find_function(path, name), role)
    except Exception as error:  # noqa: BLE001 (whatever the import raises is reported to bench)
        sys.exit(describe(error))
    replies.write(b'{"ready": true}\n')
    replies.flush()
    for line in requests:
        replies.write(server.reply_to(line).encode() + b"\n")
        replies.flush()


if __name__ == "__main__":
    main()
