"""Put qo.hy, the rules, the examples and compiled Hy into the wheel, as installers compile only Python."""

import py_compile
import sys
from importlib.util import cache_from_source
from pathlib import Path
from tempfile import TemporaryDirectory

import hy  # noqa: F401
from hatchling.builders.hooks.plugin.interface import BuildHookInterface


class ShipBytecode(BuildHookInterface):
    def initialize(self, version, build_data):
        self.scratch = TemporaryDirectory()
        if version == "editable":
            return
        root = Path(self.root)
        sys.path.insert(0, self.root)
        sys.dont_write_bytecode = True
        included = build_data["force_include"]
        included.update({name: f"quasiopt/{name}" for name in ("qo.hy", "rules", "examples")})
        for number, source in enumerate([root / "qo.hy", *sorted(root.glob("quasiopt/**/*.hy"))]):
            installed = included.get(source.relative_to(root).as_posix(), source.relative_to(root))
            bytecode = py_compile.compile(
                str(source),
                cfile=str(Path(self.scratch.name, f"{number}.pyc")),
                doraise=True,
                invalidation_mode=py_compile.PycInvalidationMode.CHECKED_HASH,
            )
            included[bytecode] = cache_from_source(installed)

    def finalize(self, version, build_data, artifact_path):
        self.scratch.cleanup()
