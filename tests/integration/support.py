"""What the integration tests share. They run modellint with the programs that it is used with."""

import os
import platform
import shutil
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path
from unittest import mock

ROOT = Path(__file__).resolve().parents[2]
EXAMPLES = ROOT / "examples"
BUILD = Path(os.environ.get("MODELLINT_PROGRAM_FOLDER", ROOT / "build")).resolve()
PROGRAM = BUILD / "modellint"
BUILD_WHEEL = [sys.executable, ROOT / "python/build_wheel.py"]

# So that `import modellint` finds the package of this checkout.
sys.path.insert(0, str(ROOT / "python"))

# As protobuf's text format spells it: line breaks, workflow commands, markup, a link, braces and a terminal escape.
HOSTILE_NAME = r"x\n::error::forged\r##[error]<b>&\"]]>[link](http://a){0}%0A\033[31m\357\277\276"
HOSTILE_FILE = os.fsdecode(b'::warning::a, b\n<&"##[x] \xff\xc3\xa9%.pbtxt')


def graph_with_missing_input(name):
    return f'node {{ name: "n0" op: "NoOp" input: "^{name}" }}\n'


def graph_with_cycles(count):
    """A graph with that many errors, which share no cause and so are not shown as one."""
    return "".join(f'node {{ name: "n{i}" op: "NoOp" input: "^n{i}" }}\n' for i in range(count))


def build_wheel(out):
    words = ["--program", PROGRAM, "--platform", f"linux_{platform.machine()}", "--notices", ROOT / "LICENSE"]
    return Path(subprocess.check_output([*BUILD_WHEEL, *words, "--out", out], text=True).strip())


class FolderTest(unittest.TestCase):
    """Has an empty folder to work in, and an environment without the machine's Git settings."""

    def setUp(self):
        self.top = Path(tempfile.mkdtemp(prefix="modellint-test-")).resolve()
        self.addCleanup(shutil.rmtree, self.top)
        (self.top / ".git").mkdir()  # Ends the search for configs.
        self.folder = self.top / "work"
        self.folder.mkdir()
        foreign = ("GIT_", "PRE_COMMIT", "NO_COLOR", "SKIP")
        self.env = {name: value for name, value in os.environ.items() if not name.startswith(foreign)}
        self.env.update(
            PATH=f"{BUILD}{os.pathsep}{os.environ['PATH']}",
            TERM="xterm",
            GIT_CONFIG_GLOBAL=os.devnull,
            GIT_CONFIG_NOSYSTEM="1",
            GIT_AUTHOR_NAME="test",
            GIT_AUTHOR_EMAIL="test@example.com",
            GIT_COMMITTER_NAME="test",
            GIT_COMMITTER_EMAIL="test@example.com",
            PRE_COMMIT_HOME=str(self.top / "pre-commit"),
        )

    def run_program(self, *words, status=0, cwd=None, timeout=120):
        """Demands that exit status, and gives standard output and then standard error."""
        done = subprocess.run(
            words, cwd=cwd or self.folder, env=self.env, stdin=subprocess.DEVNULL, capture_output=True, timeout=timeout
        )
        output = (done.stdout + done.stderr).decode()
        self.assertEqual(done.returncode, status, output[-4000:])
        return output

    def write(self, path, text):
        (self.folder / path).parent.mkdir(parents=True, exist_ok=True)
        (self.folder / path).write_text(text)

    def copy_example(self, example, to):
        shutil.copytree(EXAMPLES / example, self.folder / to)

    def write_hostile_models(self):
        self.write(HOSTILE_FILE, graph_with_missing_input(HOSTILE_NAME))
        self.copy_example("faulty/diverged", "::error::diverged")

    def publish_checkout(self):
        """Commits the working tree to a new repository, and gives its URL and revision."""
        repository = self.top / "published"

        def outputs(folder, names):
            return [name for name in names if Path(folder) == ROOT and name.split("-")[0] in ("build", "dist", ".git")]

        shutil.copytree(ROOT, repository, ignore=outputs, symlinks=True)
        self.run_program("sh", "-c", "git init -q && git add -A && git commit -qm snapshot", cwd=repository)
        return repository.as_uri(), self.run_program("git", "rev-parse", "HEAD", cwd=repository).strip()


class PackageTest(FolderTest):
    """Moves this process into the folder and the environment, for calls of the Python package."""

    def setUp(self):
        super().setUp()
        self.addCleanup(os.chdir, os.getcwd())
        os.chdir(self.folder)
        environment = mock.patch.dict(os.environ, self.env, clear=True)
        environment.start()
        self.addCleanup(environment.stop)
