"""The hook `modellint-wheel` under the real pre-commit, where nothing can be compiled. Only .ci/run does this."""

import os

import test_hook
from support import build_wheel


class WheelHook(test_hook.SystemHook):
    hook = "modellint-wheel"

    def setUp(self):
        super().setUp()
        self.wheel = build_wheel(self.top / "dist")
        self.env.update(PATH=os.environ["PATH"], CXX="false", PIP_FIND_LINKS=str(self.wheel.parent))

    def test_naming_the_wheel(self):
        del self.env["PIP_FIND_LINKS"]
        self.set_up_repository()
        self.assertIn("No matching distribution found for modellint", self.shell("pre-commit install-hooks", status=3))
        config = (self.folder / ".pre-commit-config.yaml").read_text()
        for words in [self.wheel, f"--no-index, --find-links, {self.wheel.parent}, modellint"]:
            self.write(".pre-commit-config.yaml", config.replace("}", f", additional_dependencies: [{words}]}}"))
            self.assertIn("[weights/nan]", self.shell("pre-commit run --all-files", status=1))
        self.assertEqual(list(self.top.glob("pre-commit/*/build")), [])
