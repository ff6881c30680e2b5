"""Each way to get the program must lint a model from a folder outside the checkout. Only .ci/run does this."""

import hashlib
import json
import os
import platform
import re
import shutil
import struct
import subprocess
import sys
import tarfile
import zipfile

from support import BUILD, EXAMPLES, PROGRAM, ROOT, FolderTest

DIST = ROOT / "dist"
FILES = ["bin/modellint", "share/man/man1/modellint.1", "share/bash-completion/completions/modellint"]
NOTICES = "share/doc/modellint/third-party"
DIVERGED_WEIGHTS = struct.pack("<2f", 1, float("nan"))

# One model of each format, and the rule that shows that it was read to the end.
FAULTS = {
    "diverged": "weights/nan",
    "moved-slice/model.ckpt.meta": "slice/out-of-bounds",
    "diverged.keras": "weights/nan",
    "short-loss.h5": "keras/compile-config",
    "cut.tflite": "tflite/malformed",
    "nan.safetensors": "weights/nan",
    "web/model.json": "weights/nan",
    "models.tar.gz": "weights/nan",
    "models.zip": "weights/nan",
}


def setUpModule():
    subprocess.run([ROOT / "scripts/package"], check=True, stdin=subprocess.DEVNULL)


def package(ending):
    (path,) = DIST.glob(f"modellint*{platform.machine()}{ending}")
    return path


def write_a_model_of_each_format(folder):
    for example in ["faulty/diverged", "faulty/moved-slice"]:
        shutil.copytree(EXAMPLES / example, folder / example.split("/")[1])
    for example in ["keras/diverged.keras", "keras/short-loss.h5"]:
        shutil.copy(EXAMPLES / example, folder)
    (folder / "cut.tflite").write_bytes((EXAMPLES / "converter/python/model.tflite").read_bytes()[:200])

    header = json.dumps({"w": {"dtype": "F32", "shape": [2], "data_offsets": [0, 8]}}).encode()
    (folder / "nan.safetensors").write_bytes(struct.pack("<Q", len(header)) + header + DIVERGED_WEIGHTS)

    (folder / "web").mkdir()
    (folder / "web/w.bin").write_bytes(DIVERGED_WEIGHTS)
    manifest = [{"paths": ["w.bin"], "weights": [{"name": "w", "shape": [2], "dtype": "float32"}]}]
    graph = {"versions": {}, "node": [{"name": "w", "op": "Const", "attr": {"dtype": {"type": "DT_FLOAT"}}}]}
    (folder / "web/model.json").write_text(
        json.dumps({"format": "graph-model", "modelTopology": graph, "weightsManifest": manifest})
    )

    # libarchive passes such a name to iconv, which in a static program has no modules.
    with tarfile.open(folder / "models.tar.gz", "w:gz", format=tarfile.PAX_FORMAT) as tar:
        tar.add(folder / "diverged", "modèle-模型")
    with zipfile.ZipFile(folder / "models.zip", "w", zipfile.ZIP_DEFLATED) as archive:
        archive.write(folder / "diverged.keras", "modèle.keras")


class Packages(FolderTest):
    def setUp(self):
        super().setUp()
        self.env["PATH"] = os.environ["PATH"]
        self.copy_example("faulty/diverged", "faulty")
        self.copy_example("healthy/sentiment", "healthy")
        self.write("modellint.yaml", "extends: [untrusted]\ntarget: {tensorflow: '2.18'}\n")

    def assert_lints(self, program):
        self.assertIn("No problems in 1 model.", self.run_program(program, "check", "healthy", timeout=1800))
        self.assertIn("[weights/nan]", self.run_program(program, "check", "faulty", status=1))
        self.assertIn("NaN", self.run_program(program, "explain", "weights/nan"))

    def assert_has_notices(self, folder):
        for name in ["FarmHash", "The TensorFlow Authors"]:
            self.assertIn(name, (folder / "NOTICE").read_text())
        # Each archive that is linked has the notice of the package that it belongs to.
        link = self.run_program("ninja", "-C", BUILD, "-t", "commands", "-s", "modellint")
        owners = self.run_program("dpkg-query", "--search", *set(re.findall(r"/usr/\S+\.a\b", link)))
        for name in [*re.findall(r"^[^:]+", owners, re.M), "libisal-dev", "libc6-dev", "libstdc++6"]:
            self.assertIn("copyright", (folder / name).read_text().lower(), name)
        self.assertIn("LESSER GENERAL PUBLIC LICENSE", (folder / "common-licenses/LGPL-2.1").read_text())

    def assert_is_complete(self, prefix, zsh_folder):
        for path in [*FILES, f"share/zsh/{zsh_folder}/_modellint", "share/doc/modellint/docs/modellint.schema.json"]:
            self.assertTrue((prefix / path).is_file(), path)
        self.assertNotIn("warning:", self.run_program("man", "--warnings", "--local-file", prefix / FILES[1]))
        self.assert_has_notices(prefix / NOTICES)
        self.assert_lints(prefix / "bin/modellint")

    def assert_needs_nothing_else(self, program):
        """Runs it without root's rights, in a root with only the program, the models and an empty /tmp."""
        root = self.top / "empty"
        (root / "tmp").mkdir(parents=True)
        (root / "tmp").chmod(0o1777)
        shutil.copy(program, root / "modellint")
        write_a_model_of_each_format(root)
        if os.geteuid() == 0:
            enter = [shutil.which("chroot", path="/usr/sbin:/usr/bin"), "--userspec=65534:65534", root]
        else:
            enter = ["unshare", "--user", f"--root={root}", "--wd=/"]
        self.env["LC_ALL"] = "C.UTF-8"
        for model, rule in FAULTS.items():
            arguments = ["check", "--no-config", "--fail-on=warning", model]
            output = self.run_program(*enter, "/modellint", *arguments, status=1)
            self.assertIn(f"[{rule}]", output)
            self.assertEqual(output, self.run_program(PROGRAM, *arguments, status=1, cwd=root))
        self.assertIn("modèle-模型", self.run_program(*enter, "/modellint", "check", "models.tar.gz", status=1))

    def test_checksums(self):
        sums = (DIST / "SHA256SUMS").read_text().splitlines()
        for path in map(package, [".tar.gz", ".deb", ".whl"]):
            self.assertIn(f"{hashlib.sha256(path.read_bytes()).hexdigest()}  {path.name}", sums)

    def test_one_version_everywhere(self):
        version = self.run_program(PROGRAM, "--version").split()[1]
        for path in map(package, [".tar.gz", ".deb", ".whl"]):
            self.assertEqual(re.split("[-_]", path.name)[1], version)
        self.assertIn(f"  version: {version}\n", (ROOT / "packaging/conda/recipe.yaml").read_text())

    def test_cmake_install(self):
        self.run_program("cmake", "--install", BUILD, "--prefix", self.top / "prefix")
        self.assert_is_complete(self.top / "prefix", "site-functions")

    def test_archive(self):
        self.run_program("tar", "-xf", package(".tar.gz"), "-C", self.top)
        prefix = self.top / package(".tar.gz").name.removesuffix(".tar.gz")
        self.assert_is_complete(prefix, "site-functions")
        self.assert_needs_nothing_else(prefix / "bin/modellint")

    def test_wheel(self):
        venv = self.top / "venv"
        self.run_program(sys.executable, "-m", "venv", venv)
        self.run_program(venv / "bin/pip", "install", "--no-index", "--find-links", DIST, "modellint")
        self.assert_lints(venv / "bin/modellint")
        script = "import modellint; print([d.rule for d in modellint.check('faulty').errors])"
        self.assertIn("weights/nan", self.run_program(venv / "bin/python", "-c", script))
        (notices,) = venv.glob("lib/*/site-packages/modellint-*.dist-info/licenses/third-party")
        self.assert_has_notices(notices)
        self.assert_needs_nothing_else(venv / "bin/modellint")

    def test_deb(self):
        self.assertEqual(self.run_program("dpkg-deb", "--field", package(".deb"), "Depends").strip(), "")
        self.run_program("dpkg-deb", "--extract", package(".deb"), self.top / "root")
        self.assert_is_complete(self.top / "root/usr", "vendor-completions")

    def test_installed_deb(self):
        if not os.environ.get("CI") or os.geteuid() != 0 or shutil.which("modellint"):
            self.skipTest("installs only as root in CI, and never over another modellint")
        self.run_program("dpkg", "--install", package(".deb"))
        self.addCleanup(self.run_program, "dpkg", "--purge", "modellint")
        self.assert_lints("modellint")

    def test_fresh_clone_and_the_action_in_it(self):
        url, _ = self.publish_checkout()
        clone = self.top / "clone"
        self.run_program("git", "clone", "--quiet", "--config", "core.autocrlf=true", url, clone)
        self.env["CCACHE_BASEDIR"] = str(clone)
        self.assert_lints(clone / "scripts/run")
        self.assertIn("[slice/out-of-bounds]", self.run_program(clone / "scripts/run"))

        self.env.update(RUNNER_TEMP=str(self.top), GITHUB_OUTPUT=str(self.top / "output"))
        for step in ["key", "install"]:
            self.run_program(clone / "scripts/action", step)
        self.assertRegex((self.top / "output").read_text(), r"^key=modellint-[0-9a-f]{64}\n$")
        self.assert_lints(self.top / "modellint-program/modellint")
