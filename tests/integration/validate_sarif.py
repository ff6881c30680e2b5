"""Validates SARIF with Microsoft's Multitool and the OASIS schema, since each finds what the other misses.

.ci/run sets SARIF_MULTITOOL, and MODELLINT_DATA to the folder that may hold the schema and more models.
"""

import json
import os
from pathlib import Path

import jsonschema
from support import EXAMPLES, PROGRAM, FolderTest, graph_with_cycles

DATA = Path(os.environ["MODELLINT_DATA"]).resolve()
SCHEMA = DATA / "sarif-schema-2.1.0.json"


class Sarif(FolderTest):
    def multitool_errors(self, report):
        self.env["DOTNET_SYSTEM_GLOBALIZATION_INVARIANT"] = "1"
        # It exits with 0 whatever it finds, and misses errors when it is given several files.
        log = self.run_program(
            os.environ["SARIF_MULTITOOL"], "validate", report, "--rule-kind", "Sarif;Gh", timeout=600
        )
        return [line for line in log.splitlines() if ": error " in line]

    def assert_valid(self, *words, status=1, cwd=None):
        report = self.top / "report.sarif"
        self.run_program(PROGRAM, "check", *words, "--quiet", f"--report=sarif={report}", status=status, cwd=cwd)
        self.assertEqual(self.multitool_errors(report)[:5], [])
        if SCHEMA.exists():
            checker = jsonschema.FormatChecker()
            jsonschema.validate(json.loads(report.read_text()), json.loads(SCHEMA.read_text()), format_checker=checker)
        return report

    def test_the_multitool_refuses_a_bad_report(self):
        report = self.assert_valid(cwd=EXAMPLES)
        report.write_text(report.read_text().replace('"ruleIndex": 0', '"ruleIndex": 99'))
        self.assertNotEqual(self.multitool_errors(report), [])

    def test_no_diagnostics(self):
        self.assert_valid("healthy", status=0, cwd=EXAMPLES)

    def test_hostile_names(self):
        self.write_hostile_models()
        self.assert_valid()

    def test_more_diagnostics_than_github_takes(self):
        self.write("flood.pbtxt", graph_with_cycles(26000))
        self.assertLess(self.assert_valid().stat().st_size, 10_000_000)

    def test_the_case_sets_and_the_corpus(self):
        if not SCHEMA.exists():
            self.skipTest(f"{DATA} has no schema and no models")
        self.assert_valid("--no-config", "cases", "corpus", cwd=DATA)
