"""Reads each format with a parser that is not ours."""

import json
import os
import re
import shutil
import unittest
import urllib.parse
from xml.etree import ElementTree

from support import HOSTILE_FILE, PROGRAM, ROOT, FolderTest, graph_with_cycles

FORMATS = ["text", "json", "sarif", "github", "gitlab", "junit", "markdown"]


class HostileNames(FolderTest):
    def setUp(self):
        super().setUp()
        self.write_hostile_models()

    def report(self, name):
        return self.run_program(PROGRAM, "check", "--format", name, status=1)

    def test_no_format_holds_a_control_character_or_a_forged_workflow_command(self):
        count = len(json.loads(self.report("json"))["diagnostics"])
        self.assertGreaterEqual(count, 2)
        for name in FORMATS:
            with self.subTest(name):
                report = self.report(name)
                self.assertIn("forged", report)
                self.assertNotRegex(report, r"[\x00-\x09\x0b-\x1f\x7f]|##\[")
                commands = [line for line in report.split("\n") if line.strip().startswith("::")]
                self.assertEqual(len(commands), count if name == "github" else 0)

    def test_json_keeps_the_bytes_of_a_path(self):
        found = [bytes.fromhex(d.get("path_hex", "")) for d in json.loads(self.report("json"))["diagnostics"]]
        self.assertIn(os.fsencode(HOSTILE_FILE), found)

    def test_sarif_encodes_paths_and_has_no_placeholder_or_link(self):
        results = json.loads(self.report("sarif"))["runs"][0]["results"]
        for result in results:
            uri = result["locations"][0]["physicalLocation"]["artifactLocation"]["uri"]
            self.assertRegex(uri, r"^[\w.~/%-]+$")
            self.assertTrue((self.folder / os.fsdecode(urllib.parse.unquote_to_bytes(uri))).is_file())
        messages = "".join(result["message"]["text"] for result in results)
        self.assertIn("[link] (http://a){{0}}", messages)

    def test_github_properties_end_where_they_should(self):
        for line in self.report("github").splitlines()[:-1]:
            self.assertRegex(line, r"^::(error|warning|notice) file=[^:,]+(,line=\d+,col=\d+)?,title=[^:,]+::")
            self.assertNotIn("%0A", line.split("%0Ahelp: ")[0])

    def test_gitlab_has_the_required_fields(self):
        for entry in json.loads(self.report("gitlab")):
            self.assertEqual(set(entry), {"description", "check_name", "fingerprint", "severity", "location"})
            self.assertGreaterEqual(entry["location"]["lines"]["begin"], 1)

    def test_junit_is_well_formed_and_markup_stays_text(self):
        root = ElementTree.fromstring(self.report("junit"))
        self.assertEqual({node.tag for node in root.iter()}, {"testsuites", "testsuite", "testcase", "failure"})
        self.assertIn('<b>&"]]>', "".join(root.itertext()))
        self.assertEqual(int(root.get("failures")), len(root.findall(".//failure")))


class ManyDiagnostics(FolderTest):
    def setUp(self):
        super().setUp()
        self.write("flood.pbtxt", graph_with_cycles(6000))
        self.copy_example("faulty/diverged", "last")
        reports = [f"--report={name}={name}" for name in FORMATS]
        self.run_program(PROGRAM, "check", *reports, status=1)

    def test_each_format_is_complete_or_says_what_it_left_out(self):
        total = len(json.loads((self.folder / "json").read_text())["diagnostics"])
        self.assertGreater(total, 6000)

        run = json.loads((self.folder / "sarif").read_text())["runs"][0]
        self.assertEqual(len(run["results"]), 5000)
        self.assertIn("weights/nan", {result["ruleId"] for result in run["results"]})
        notice = run["invocations"][0]["toolExecutionNotifications"][0]["message"]["text"]
        self.assertIn(f"{total - 5000} of {total} diagnostics are left out", notice)

        self.assertIn("flood.pbtxt: 5980 more of", (self.folder / "text").read_text())
        markdown = (self.folder / "markdown").read_text()
        self.assertIn("weights/nan", markdown)
        self.assertIn(f"{total - markdown.count('- **')} of {total} findings are left out", markdown)
        self.assertIn("weights/nan", "".join((self.folder / "github").read_text().splitlines()[:10]))
        self.assertEqual(len({e["fingerprint"] for e in json.loads((self.folder / "gitlab").read_text())}), total)
        cases = ElementTree.parse(self.folder / "junit").iter("testcase")
        self.assertEqual(len({(case.get("classname"), case.get("name")) for case in cases}), total)


@unittest.skipUnless(shutil.which("parallel"), "needs GNU parallel")
class Merge(FolderTest):
    def setUp(self):
        super().setUp()
        self.env["PARALLEL_HOME"] = str(self.top)
        self.write_hostile_models()
        for copy in "abc":
            self.copy_example("faulty", f"{copy}/faulty")
            self.copy_example("healthy", f"{copy}/healthy")
        self.write("labels.pbtxt", 'item { id: 1 name: "cat" }\n')
        self.write("unity.meta", "fileFormatVersion: 2\n")
        self.write("a/modellint.yaml", "waivers: [{rule: weights/nan, reason: known}]\n")
        self.write("b/modellint.yaml", "waivers: [{rule: weights/nan, reason: old, until: 2020-01-01}]\n")

    def assert_merges_to_one_run(self, script, one_run=()):
        self.run_program("sh", "-c", script + " || [ $? -le 100 ]")  # GNU parallel counts the jobs that failed.
        reports = sorted(self.top.glob("part-*.json"), reverse=True)
        self.assertGreater(len(reports), 3)
        for name in FORMATS:
            with self.subTest(name):
                merged = self.run_program(PROGRAM, "merge", *reports, "--format", name, status=1)
                self.assertEqual(merged, self.run_program(PROGRAM, "check", *one_run, "--format", name, status=1))

    def test_shards(self):
        self.assert_merges_to_one_run("seq 5 | parallel modellint check --shard {}/5 --report json=../part-{}.json")

    def test_more_shards_than_models(self):
        self.assert_merges_to_one_run("seq 40 | parallel modellint check --shard {}/40 --report json=../part-{}.json")

    def test_lists_that_split_models(self):
        self.assert_merges_to_one_run(
            "find . -type f ! -name '*.yaml' -print0 | tee ../list | parallel --pipe --recend '\\0' -N 7"
            " modellint check --files-from - --allow-empty --report json=../part-{#}.json",
            one_run=("--files-from", "../list"),
        )


class Action(FolderTest):
    def run_step(self, args, status, sarif="", summary="true"):
        output = self.top / "output"
        self.env.update(RUNNER_TEMP=str(self.top), GITHUB_OUTPUT=str(output), INPUT_PROGRAM=str(PROGRAM))
        self.summary = self.top / "summary"
        self.summary.write_text("Earlier text.\n")
        self.env.update(GITHUB_STEP_SUMMARY=str(self.summary), INPUT_SUMMARY=summary)
        self.env.update(INPUT_COMMAND="check", INPUT_ARGS=args, INPUT_SARIF=sarif)
        log = self.run_program(ROOT / "scripts/action", "run", status=status)
        self.assertEqual(output.read_text(), f"exit-status={status}\n")
        return log

    def test_annotates_fails_and_writes_sarif(self):
        self.copy_example("faulty/diverged", "my $model")
        log = self.run_step("'my $model'\n--fail-on warning", status=1, sarif="out.sarif")
        self.assertIn("::error file=my $model/variables/", log)
        self.assertIn("weights/nan", (self.folder / "out.sarif").read_text())
        self.assertRegex(self.summary.read_text(), r"(?s)^Earlier text.\n### modellint failed\n.*`weights/nan`")

    def test_the_summary_says_that_a_refused_run_did_not_finish(self):
        self.run_step("gone", status=2)
        self.assertIn("did not finish", self.summary.read_text())

    def test_the_summary_can_be_turned_off(self):
        self.copy_example("healthy/sentiment", "model")
        self.run_step("", status=0, summary="false")
        self.assertEqual(self.summary.read_text(), "Earlier text.\n")

    def test_checks_the_working_directory_by_default(self):
        self.copy_example("healthy/sentiment", "model")
        self.assertEqual(self.run_step("", status=0), "No problems in 1 model.\n")


class Manual(FolderTest):
    def test_every_option_is_in_the_docs_the_man_page_and_the_zsh_completion(self):
        pages = {
            path: (ROOT / path).read_text().replace("\\-", "-")
            for path in ["docs/cli.md", "packaging/modellint.1.in", "packaging/modellint.zsh"]
        }
        for command in ["check", "diff", "inspect", "rules", "explain", "config", "init", "merge"]:
            for option in re.findall(r"--[a-z-]+", self.run_program(PROGRAM, command, "--help")):
                for path, text in pages.items():
                    self.assertTrue(option in text, f"{path} lacks {option}")

    def test_bash_completion(self):
        def complete(*words):
            script = (
                'source "$0"; COMP_WORDS=("$@"); COMP_CWORD=$(($# - 1));'
                ' _modellint "$1" "${@: -1}" "${@: -2:1}"; echo "${COMPREPLY[@]}"'
            )
            return self.run_program("bash", "-c", script, ROOT / "packaging/modellint.bash", PROGRAM, *words).split()

        self.assertEqual(complete("in"), ["inspect", "init"])
        self.assertEqual(complete("con"), ["config"])
        self.assertEqual(complete("config", "--format", ""), ["text", "json"])
        self.assertEqual(complete("check", "--no-"), ["--no-config", "--no-weights"])
        self.assertEqual(complete("check", "--format", "git"), ["github", "gitlab"])
        self.assertEqual(complete("check", "--select", "file,slice/overl"), ["file,slice/overlap"])
        self.assertEqual(complete("check", "mod"), [])
