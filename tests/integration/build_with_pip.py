"""`pip install` of a Git URL, which builds the program. That takes minutes without ccache, so only .ci/run does it."""

import os
import sys

from support import FolderTest


class FromSource(FolderTest):
    def test_git_url(self):
        url, _ = self.publish_checkout()
        self.copy_example("faulty/diverged", "faulty")
        self.env.update(PATH=os.environ["PATH"], TMPDIR=str(self.top), CCACHE_BASEDIR=str(self.top))
        self.run_program(sys.executable, "-m", "venv", "venv")
        install = ["venv/bin/pip", "install", "--no-index", "--no-cache-dir", f"git+{url}"]
        self.assertIn("docs/install.md lists", self.run_program("env", "CXX=false", *install, status=1))

        self.run_program(*install, timeout=1800)
        self.assertIn("[weights/nan]", self.run_program("venv/bin/modellint", "check", "faulty", status=1))
        use = "import modellint; print(modellint.check('faulty').errors[0].rule)"
        self.assertEqual(self.run_program("venv/bin/python", "-c", use), "weights/nan\n")
