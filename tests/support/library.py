"""The built libsluice, and the Python bindings of the example."""
import importlib.util

from support.program import BUILD, ROOT

LIBRARY = BUILD / "lib/libsluice.so"
EXAMPLES = ROOT / "examples/library"

_spec = importlib.util.spec_from_file_location("libsluice", EXAMPLES / "libsluice.py")
bindings = importlib.util.module_from_spec(_spec)
_spec.loader.exec_module(bindings)
