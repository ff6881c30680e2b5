"""Each way to get the program must lint a model from a folder outside the checkout. Only .ci/run does this."""

import os
import shutil

from support import BUILD, FolderTest

FILES = ["bin/modellint", "share/man/man1/modellint.1", "share/bash-completion/completions/modellint"]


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

    def assert_is_complete(self, prefix, zsh_folder):
        for path in [*FILES, f"share/zsh/{zsh_folder}/_modellint", "share/doc/modellint/docs/modellint.schema.json"]:
            self.assertTrue((prefix / path).is_file(), path)
        self.assertNotIn("warning:", self.run_program("man", "--warnings", "--local-file", prefix / FILES[1]))
        self.assert_lints(prefix / "bin/modellint")

    def pack(self, generator, pattern):
        self.run_program("cpack", "-G", generator, "-B", self.top / "packages", cwd=BUILD)
        (package,) = (self.top / "packages").glob(pattern)
        return package

    def test_cmake_install(self):
        self.run_program("cmake", "--install", BUILD, "--prefix", self.top / "prefix")
        self.assert_is_complete(self.top / "prefix", "site-functions")

    def test_archive(self):
        archive = self.pack("TGZ", "*.tar.gz")
        self.run_program("tar", "-xf", archive, "-C", self.top)
        self.assert_is_complete(self.top / archive.name.removesuffix(".tar.gz"), "site-functions")

    def test_deb(self):
        deb = self.pack("DEB", "*.deb")
        self.assertEqual(self.run_program("dpkg-deb", "--field", deb, "Depends").strip(), "")
        self.run_program("dpkg-deb", "--extract", deb, self.top / "root")
        self.assert_is_complete(self.top / "root/usr", "vendor-completions")

    def test_installed_deb(self):
        if not os.environ.get("CI") or os.geteuid() != 0 or shutil.which("modellint"):
            self.skipTest("installs only as root in CI, and never over another modellint")
        self.run_program("dpkg", "--install", self.pack("DEB", "*.deb"))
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
