"""The wheel, as pip installs it. It takes the pip of the Python that runs the tests."""

import base64
import csv
import hashlib
import importlib.util
import os
import sys
import tarfile
import tempfile
import unittest
import zipfile
from email import message_from_bytes
from pathlib import Path

from support import BUILD_WHEEL, PROGRAM, ROOT, FolderTest, build_wheel

USE = "import modellint as m; print(m.find_program(), m.__version__, m.check('faulty').errors[0].rule)"


class Packing(FolderTest):
    def setUp(self):
        super().setUp()
        self.write("program", "the program")
        self.write("notices/zlib, a library", "a notice")
        self.write("NOTICE", "another")

    def pack(self, *changes, status=0):
        words = ["--program=program", "--platform=musllinux_1_2_x86_64.manylinux_2_28_x86_64", "--notices=notices"]
        return self.run_program(*BUILD_WHEEL, *words, "--out=dist", *changes, status=status).strip()

    def test_content(self):
        version = self.run_program(PROGRAM, "--version").split()[1]
        wheel = self.pack("--notices=NOTICE")
        self.assertEqual(wheel, f"dist/modellint-{version}-py3-none-manylinux_2_28_x86_64.musllinux_1_2_x86_64.whl")
        with zipfile.ZipFile(self.folder / wheel) as archive:
            files = {name: archive.read(name) for name in archive.namelist()}
        self.assertIn("modellint/py.typed", files)
        info = f"modellint-{version}.dist-info"
        tags = message_from_bytes(files[f"{info}/WHEEL"]).get_all("Tag")
        self.assertEqual(tags, ["py3-none-manylinux_2_28_x86_64", "py3-none-musllinux_1_2_x86_64"])
        metadata = message_from_bytes(files[f"{info}/METADATA"])
        self.assertEqual((metadata["Version"], metadata["Requires-Dist"]), (version, None))
        licences = [files[f"{info}/licenses/{name}"] for name in metadata.get_all("License-File")]
        self.assertEqual(licences, [(ROOT / "LICENSE").read_bytes(), b"a notice", b"another"])

        *rows, own = csv.reader(files.pop(f"{info}/RECORD").decode().splitlines())
        self.assertEqual(own, [f"{info}/RECORD", "", ""])
        recorded = {path: base64.urlsafe_b64decode(digest.removeprefix("sha256=") + "=") for path, digest, _ in rows}
        self.assertEqual(recorded, {path: hashlib.sha256(content).digest() for path, content in files.items()})

    def test_the_same_input_gives_the_same_bytes(self):
        first = (self.folder / self.pack()).read_bytes()
        os.utime(self.folder / "program", (1e9, 1e9))
        self.assertEqual((self.folder / self.pack()).read_bytes(), first)

    def test_bad_input_writes_nothing(self):
        (self.folder / "empty").mkdir()
        self.write("LICENSE", "not the project's")
        for change, message in [
            ("--program=missing", "missing"),
            ("--notices=missing", "missing"),
            ("--notices=empty", "holds no notices"),
            ("--notices=LICENSE", "would replace"),
            ("--platform=linux-x86_64", "no platform tag"),
        ]:
            self.assertRegex(self.pack(change, status=1), f"^build_wheel.py: .*{message}")
        self.assertFalse((self.folder / "dist").exists())

    @unittest.skipUnless((ROOT / ".git").exists(), "needs a Git checkout")
    def test_source_archive(self):
        self.env["PYTHONPATH"] = str(ROOT / "python")
        name = self.run_program(sys.executable, "-Bc", "import build_backend; print(build_backend.build_sdist('.'))")
        with tarfile.open(self.folder / name.strip()) as archive:
            paths = {path.split("/", 1)[1] for path in archive.getnames()}
        self.assertLess({"PKG-INFO", "pyproject.toml", "CMakeLists.txt", "python/build_backend.py"}, paths)


@unittest.skipUnless(importlib.util.find_spec("pip"), "needs pip")
class Installing(FolderTest):
    @classmethod
    def setUpClass(cls):
        out = tempfile.TemporaryDirectory(prefix="modellint-test-")
        cls.addClassCleanup(out.cleanup)
        cls.wheel = build_wheel(out.name)

    def setUp(self):
        super().setUp()
        self.copy_example("faulty/diverged", "faulty")
        self.write("other/modellint", "#!/bin/sh\nexit 99\n")
        (self.folder / "other/modellint").chmod(0o755)
        self.env.update(PATH=f"{self.folder / 'other'}:{os.defpath}", PIP_BREAK_SYSTEM_PACKAGES="1")
        self.place = self.top / "a place"

    def install(self, *options, python=sys.executable):
        # The folder that holds pip stands in for an environment's own, which takes seconds to set up.
        pip = Path(importlib.util.find_spec("pip").origin).parent
        self.run_program(python, pip, "install", "--no-index", "--ignore-installed", *options, self.wheel)

    def assert_uses_its_own_program(self, python=sys.executable):
        program = self.place / "bin/modellint"
        version = self.run_program(program, "--version").split()[1]
        self.assertEqual(program.read_bytes(), PROGRAM.read_bytes())
        self.assertEqual(self.run_program(python, "-c", USE), f"{program} {version} weights/nan\n")
        self.assertIn("[weights/nan]", self.run_program(python, "-m", "modellint", "check", "faulty", status=1))

        program.unlink()
        self.assertIn("install the package again", self.run_program(python, "-m", "modellint", status=2))

    def test_environment_that_is_not_activated(self):
        self.run_program(sys.executable, "-m", "venv", "--without-pip", self.place)
        self.install(python=self.place / "bin/python")
        self.assert_uses_its_own_program(self.place / "bin/python")

    @unittest.skipIf(sys.prefix != sys.base_prefix, "an environment has no user site")
    def test_user(self):
        self.env["PYTHONUSERBASE"] = str(self.place)
        self.install("--user")
        self.assert_uses_its_own_program()

    def test_target(self):
        self.install("--target", self.place)
        self.env["PYTHONPATH"] = str(self.place)
        self.assert_uses_its_own_program()
