"""A private instance of the csv module's parser.

Its limit on a cell's length belongs to the module object. Raising that of `csv` itself would
change it for the whole process.
"""

from importlib.util import find_spec, module_from_spec

_LONGEST_CELL = 1 << 26

_spec = find_spec("_csv")
assert _spec is not None
assert _spec.loader is not None
_parser = module_from_spec(_spec)
_spec.loader.exec_module(_parser)
_parser.field_size_limit(_LONGEST_CELL)

reader = _parser.reader
Error: type[Exception] = _parser.Error
