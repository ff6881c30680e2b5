"""Reads what `modellint config` and the reports say about a config with a JSON parser."""

import json

from support import PROGRAM, FolderTest
from test_reports import FORMATS


class AppliedConfig(FolderTest):
    def setUp(self):
        super().setUp()
        self.copy_example("faulty/diverged", "team/model")
        self.write("modellint.yaml", "rules: {policy/denied-op: {deny: Print}}\nlocked: [policy, weights/nan]\n")
        self.write(
            "team/modellint.yaml",
            "extends: [strict]\n"
            "rules: {policy/denied-op: {deny: [Assert]}}\n"
            "waivers: [{rule: graph, reason: old, owner: search-team, until: 2020-02-29}]\n",
        )

    def test_each_value_has_its_source(self):
        applied = json.loads(self.run_program(PROGRAM, "config", "team/model", "--format", "json"))
        rules = {rule["id"]: rule for rule in applied["rules"]}
        self.assertEqual((applied["path"], applied["config"]), ("team/model", "team/modellint.yaml"))
        self.assertEqual(
            rules["policy/denied-op"]["options"],
            [
                {"name": "deny", "value": ["Print"], "source": "modellint.yaml:1"},
                {"name": "deny", "value": ["Assert"], "source": "team/modellint.yaml:2"},
            ],
        )
        self.assertEqual(rules["weights/nan"]["source"], "default")
        self.assertEqual(rules["weights/nan"]["locked_by"], ["modellint.yaml:2"])
        self.assertEqual(rules["weights/inf"]["source"], "team/modellint.yaml:1 (preset strict)")
        self.assertEqual([(one["owner"], one["expired"]) for one in applied["waivers"]], [("search-team", True)])

    def test_it_has_every_rule_as_the_list_of_rules_does(self):
        def severities(command):
            listed = json.loads(self.run_program(PROGRAM, command, "--format", "json", cwd=self.folder / "team"))
            return [(rule["id"], rule["severity"]) for rule in listed["rules"]]

        self.assertEqual(severities("config"), severities("rules"))

    def test_every_report_names_the_owner_of_a_waiver(self):
        for name in FORMATS:
            with self.subTest(name):
                self.assertIn(
                    "its owner is search-team", self.run_program(PROGRAM, "check", "--format", name, status=1)
                )
