"""The hook `modellint-system` under the real pre-commit. build_hook.py and wheel_hook.py repeat it for the others."""

import shutil
import unittest

from support import FolderTest

SHARD = "models/sentiment/variables/variables.data-00000-of-00001"
TINY_LIMIT = "rules:\n  policy/max-size: {severity: error, total: 100}\n"


@unittest.skipUnless(shutil.which("pre-commit"), "needs pre-commit")
class SystemHook(FolderTest):
    hook = "modellint-system"

    def shell(self, script, status=0):
        return self.run_program("sh", "-ec", script, status=status, timeout=1800)

    def set_up_repository(self):
        url, revision = self.publish_checkout()
        config = f"repos:\n- repo: {url}\n  rev: '{revision}'\n  hooks: [{{id: {self.hook}, verbose: true}}]\n"
        self.write(".pre-commit-config.yaml", config)
        self.copy_example("healthy/sentiment", "models/sentiment")
        self.copy_example("healthy/recommender", "models/recommender")
        self.copy_example("faulty/diverged", "legacy/diverged")
        self.write("models/modellint.yaml", "extends: [../platform/policy.yaml]\n")
        self.write("platform/policy.yaml", "version: 1\n")
        self.shell("git init -q && git add -A && git commit -qm start && git tag start && pre-commit install")

    def commit(self, change, status):
        self.shell("git reset -q --hard start")
        output = self.shell(f"{change}\ngit add -A\ngit commit -qm change", status)
        self.assertNotIn("legacy/diverged", output)
        return output

    def test_commits(self):
        self.set_up_repository()
        blocked = [
            (f"printf xxxx | dd of={SHARD} conv=notrunc status=none", "1 error in 1 model"),
            (f"rm {SHARD}", "1 error in 1 model"),
            (f"mv {SHARD} elsewhere.bin", "1 error in 1 model"),
            ("rm models/recommender/model.ckpt.data-*", "models/recommender/"),
            ("rm models/sentiment/assets/vocabulary.txt", "[model/asset-missing]"),
            (f"printf '{TINY_LIMIT}' >> models/modellint.yaml", "2 errors in 3 models"),
            (f"printf '{TINY_LIMIT}' >> platform/policy.yaml", "2 errors in 3 models"),
            ("echo 'rulez: {}' >> models/modellint.yaml", "models/modellint.yaml:2"),
        ]
        passed = [
            ("echo text > notes.txt; echo text > README.md", "No models to check."),
            ("cp -R models/sentiment models/second", "No problems in 1 model."),
            ("rm -r models/sentiment", "No models to check."),
        ]
        for status, changes in [(1, blocked), (0, passed)]:
            for change, expected in changes:
                with self.subTest(change):
                    output = self.commit(change, status)
                    self.assertEqual(output.count(expected), 1, output)

        with self.subTest("a shard that stays on disk"):
            self.shell("git reset -q --hard start")
            self.assertIn("1 error in 1 model", self.shell(f"git rm -q --cached {SHARD} && git commit -qm change", 1))
        with self.subTest("once, with other kinds of hook installed, and for a name with a dash"):
            self.shell("pre-commit install -t prepare-commit-msg -t commit-msg -t post-commit")
            self.assertEqual(self.commit("echo text > ./-notes.txt", 0).count("No models to check."), 1)
            self.shell("pre-commit uninstall -t prepare-commit-msg -t commit-msg -t post-commit")
        with self.subTest("all files"):
            self.shell("git reset -q --hard start")
            self.assertEqual(self.shell("pre-commit run --all-files", status=1).count("[weights/nan]"), 1)
        with self.subTest("a range of commits"):
            self.shell(f"git rm -q {SHARD} && git commit -qm change --no-verify")
            self.assertIn("1 error in 1 model", self.shell("pre-commit run --from-ref start --to-ref HEAD", status=1))
