"""Installed as qo.py, so that a plain `import qo` finds qo.hy, which then takes this module's place."""

import sys
from importlib.util import module_from_spec, spec_from_file_location

from quasiopt.support.files import shipped

spec = spec_from_file_location(__name__, shipped("qo.hy"))
sys.modules[__name__] = door = module_from_spec(spec)
spec.loader.exec_module(door)
