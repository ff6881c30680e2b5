"""The functions of the Python package, from python/ and with the program on PATH."""

import inspect
import json
import os
import pickle
import re
import sys
from pathlib import Path
from xml.etree import ElementTree

from support import EXAMPLES, HOSTILE_FILE, PROGRAM, ROOT, PackageTest, graph_with_cycles

import modellint
from modellint._watch import Watch

CHURN = EXAMPLES / "keras/churn.keras"
DIVERGED = EXAMPLES / "keras/diverged.keras"
NAN_AS_WARNING = "rules: {weights/nan: warning}\n"


def rules(diagnostics):
    return [diagnostic.rule for diagnostic in diagnostics]


def cells(result):
    """Parsing fails on markup that a name has opened."""
    page = ElementTree.fromstring(result._repr_html_())
    return [[cell.text or "" for cell in row] for row in page.iter("tr")]


class Check(PackageTest):
    def setUp(self):
        super().setUp()
        self.copy_example("healthy/sentiment", "healthy")
        self.copy_example("faulty/diverged", "faulty")

    def test_healthy(self):
        report = modellint.check("healthy")
        self.assertEqual((report.ok, bool(report), report.errors, report.warnings), (True, True, [], []))
        self.assertEqual([model.path for model in report.models], ["healthy"])
        self.assertEqual(str(report), "No problems in 1 model.")
        report.raise_for_errors()

    def test_faulty(self):
        report = modellint.check("faulty")
        self.assertEqual((report.ok, bool(report), report.summary.error), (False, False, 1))
        (error,) = report.errors
        self.assertEqual((error.rule, error.model, error.line, error.archive), ("weights/nan", "faulty", None, None))
        self.assertTrue(os.path.isfile(error.path))
        self.assertIn(str(error), self.run_program(PROGRAM, "check", "faulty", status=1).splitlines())
        with self.assertRaises(modellint.CheckFailed) as raised:
            report.raise_for_errors()
        self.assertIs(raised.exception.report, report)
        self.assertEqual(str(raised.exception), f"{error}\n1 error in 1 model.")

    def test_results_and_exceptions_cross_to_other_processes(self):
        report = modellint.check("faulty")
        copy = pickle.loads(pickle.dumps(modellint.CheckFailed(report)))
        self.assertEqual((copy.report, copy.report.errors, str(copy)), (report, report.errors, str(report)))

    def test_ok_follows_fail_on_and_an_error_always_raises(self):
        report = modellint.check("faulty", fail_on="never")
        self.assertTrue(report.ok)
        self.assertRaises(modellint.CheckFailed, report.raise_for_errors)

        self.write("modellint.yaml", NAN_AS_WARNING)
        report = modellint.check("faulty")
        self.assertEqual((report.ok, report.errors, rules(report.warnings)), (True, [], ["weights/nan"]))
        report.raise_for_errors()
        self.assertRaises(modellint.CheckFailed, modellint.check("faulty", fail_on="warning").raise_for_errors)

    def test_options(self):
        self.assertTrue(modellint.check(CHURN).ok)
        self.assertIn("keras/unknown-argument", rules(modellint.check(CHURN, keras="3.10").errors))
        self.write("-lax.yaml", NAN_AS_WARNING)
        passing = [{"no_weights": True}, {"ignore": "weights"}, {"ignore": ["op", "weights"]}, {"select": ("op",)}]
        for options in [*passing, {"config": Path("-lax.yaml")}]:
            self.assertTrue(modellint.check("faulty", **options).ok, options)
        for options in [{"no_weights": False}, {"no_weights": 0}, {"ignore": []}, {"jobs": 1}, {"config": None}]:
            self.assertFalse(modellint.check("faulty", **options).ok, options)

    def test_report_files(self):
        report = modellint.check("faulty", report={"json": Path("a=b.json"), "sarif": "out.sarif"})
        self.assertEqual(json.loads(Path("a=b.json").read_text()), report.to_dict())
        self.assertEqual(json.loads(Path("out.sarif").read_text())["version"], "2.1.0")

    def test_baseline(self):
        self.assertTrue(modellint.check("faulty", write_baseline="known.json").ok)
        self.assertEqual(
            str(modellint.check("faulty", baseline="known.json")), "No problems in 1 model (1 suppressed)."
        )

    def test_every_flag_is_a_keyword(self):
        for function in [modellint.check, modellint.diff, modellint.inspect]:
            usage = self.run_program(PROGRAM, function.__name__, "--help")
            flags = set(re.findall(r"^  (?:-\w,)?--([\w-]+)", usage, re.M)) - {"help", "format", "color", "quiet"}
            keywords = {name.replace("_", "-") for name in inspect.signature(function).parameters} - {"paths"}
            self.assertEqual(keywords, flags, f"python/modellint/_commands.py: {function.__name__}")

    def test_bad_usage_has_the_message_of_the_program(self):
        self.write("bad.yaml", "rulez: {}\n")
        for path, options, words in [
            ("missing", {}, []),
            ("healthy", {"keras": "9"}, ["--keras", "9"]),
            ("healthy", {"keras": ""}, ["--keras", ""]),
            ("healthy", {"select": []}, ["--select", ""]),
            ("healthy", {"fail_on": "eror"}, ["--fail-on", "eror"]),
            ("healthy", {"config": "bad.yaml"}, ["--config", "bad.yaml"]),
        ]:
            with self.subTest(options), self.assertRaises(modellint.UsageError) as raised:
                modellint.check(path, **options)
            self.assertEqual(
                f"modellint: {raised.exception}\n", self.run_program(PROGRAM, "check", path, *words, status=2)
            )

    def test_a_release_is_no_number(self):
        with self.assertRaisesRegex(TypeError, "keras must be a string"):
            modellint.check(CHURN, keras=3.10)

    def test_several_paths(self):
        for paths in [(), ("healthy", Path("faulty")), (["healthy", b"faulty"],), (self.folder.glob("*y"),)]:
            self.assertEqual(modellint.check(*paths).summary.models, 2, paths)

    def test_an_empty_list_is_not_the_working_folder(self):
        for function in [modellint.check, modellint.inspect]:
            self.assertRaises(modellint.UsageError, function, [])
        self.assertRaises(modellint.UsageError, modellint.check, "")
        self.assertEqual(str(modellint.check([], allow_empty=True)), "No model was checked.")

    def test_any_name_is_a_path(self):
        for name in ["-", "--", "++", "--help", "--no-weights", "[a,b]", "a b\n", "é", os.fsdecode(b"\xff")]:
            with self.subTest(ascii(name)):
                self.copy_example("faulty/diverged", name)
                for path in [name, Path(name), os.fsencode(name)]:
                    (error,) = modellint.check(path).errors
                    self.assertTrue(os.path.samefile(error.model, name))
                    self.assertTrue(os.path.isfile(error.path))
                self.assertTrue(modellint.diff("healthy", name).ok)
                self.assertEqual(len(modellint.inspect(name).models), 1)

    def test_what_was_not_checked_is_shown(self):
        self.write("net.onnx", "onnx")
        report = modellint.check("healthy", "net.onnx")
        self.assertEqual([entry.path for entry in report.not_checked], ["net.onnx"])
        for shown in [str(report), report._repr_html_()]:
            self.assertIn("Not checked: net.onnx: ", shown)


class DiffAndInspect(PackageTest):
    def test_diff(self):
        self.assertTrue(modellint.diff(CHURN, DIVERGED).ok)
        self.copy_example("healthy/sentiment", "new")
        graph = Path("new/saved_model.pb")
        graph.write_bytes(graph.read_bytes().replace(b"serving_default", b"serving_renamed"))
        report = modellint.diff(EXAMPLES / "healthy/sentiment", "new")
        self.assertEqual({rule.split("/")[0] for rule in rules(report.errors)}, {"breaking"})
        with self.assertRaisesRegex(modellint.UsageError, "two models"):
            modellint.diff(CHURN)

    def test_diff_against_a_revision(self):
        for name in ["kept", "gone"]:
            self.copy_example("healthy/sentiment", name)
        self.run_program("sh", "-c", "git init -q && git add -A && git commit -qm start && mv gone new")
        report = modellint.diff(against="HEAD")
        self.assertEqual({model.path: model.compared for model in report.models}, {"kept": True, "new": False})
        self.assertIn("gone was removed", report.notices[0])
        self.assertRegex(str(report), r"(?s)gone was removed.*No problems in 1 model \(1 not checked\)")

    def test_diff_values(self):
        self.assertIsNone(modellint.diff(CHURN, DIVERGED).models[0].values)
        self.assertEqual(modellint.diff(CHURN, CHURN, values=True).models[0].values.changed, [])
        report = modellint.diff(CHURN, DIVERGED, values=True)
        names = [change.name for change in report.models[0].values.changed]
        self.assertEqual([row[1] for row in cells(report)[1:]], names)
        self.assertIn(f"{len(names)} tensors changed", str(report))

    def test_inspect(self):
        inventory = modellint.inspect(CHURN)
        self.assertTrue(inventory.ok)
        self.assertEqual(inventory.to_dict(), json.loads(self.run_program(PROGRAM, "inspect", CHURN, "--format=json")))
        (model,) = inventory.models
        self.assertEqual(model.graphs[0].signatures[0].inputs[0].dtype, "float32")
        tensor = model.tensors[0]
        self.assertIn([tensor.name, tensor.dtype, str(tensor.shape), str(tensor.bytes)], cells(inventory))

    def test_inspect_values(self):
        def nans(inventory):
            return sum(tensor.values.nan for tensor in inventory.models[0].tensors if tensor.values)

        self.assertEqual(nans(modellint.inspect(CHURN, values=True)), 0)
        inventory = modellint.inspect(DIVERGED, values=True)
        self.assertGreater(nans(inventory), 0)
        self.assertIn(
            ["tensor", "dtype", "shape", "bytes", "min", "max", "mean", "std", "nan", "inf"], cells(inventory)
        )

    def test_inspect_of_a_damaged_model(self):
        Path("cut.keras").write_bytes(CHURN.read_bytes()[:500])
        inventory = modellint.inspect("cut.keras")
        self.assertFalse(inventory.ok)
        self.assertIn("Read only in part", inventory._repr_html_())
        problems = {row[0]: row[-1] for row in cells(modellint.inspect("cut.keras", CHURN))[1:]}
        self.assertEqual(problems.pop("cut.keras"), inventory.models[0].problems[0])
        self.assertEqual(list(problems.values()), [""])

    def test_every_declared_field_is_there(self):
        def visit(value):
            if isinstance(value, list):
                for item in value:
                    visit(item)
            elif hasattr(value, "to_dict"):
                for name in type(value).__annotations__:
                    visit(getattr(value, name))

        visit(modellint.check(EXAMPLES))
        visit(modellint.diff(CHURN, DIVERGED, values=True))
        visit(modellint.inspect(EXAMPLES, values=True))


class Display(PackageTest):
    def test_names_stay_text(self):
        self.write_hostile_models()
        report = modellint.check(HOSTILE_FILE)
        _, (severity, _, path, message, _) = cells(report)
        self.assertEqual(severity, "error")
        self.assertRegex(path, r'^::warning::a, b\\n<&"##\[x\] \\xffé%\.pbtxt:1:\d+$')
        self.assertIn('<b>&"]]>', message)
        self.assertEqual([line.isprintable() for line in str(report).split("\n")], [True, True])
        self.assertNotIn("<&", modellint.inspect(HOSTILE_FILE)._repr_html_())

    def test_a_flood_is_cut_and_errors_come_first(self):
        self.copy_example("faulty/diverged", "a")
        self.write("modellint.yaml", NAN_AS_WARNING)
        self.write("b.pbtxt", graph_with_cycles(120))
        report = modellint.check()
        self.assertEqual([row[0] for row in cells(report)[1:]], ["error"] * 100)
        self.assertTrue(str(report).endswith("And 21 more.\n120 errors, 1 warning in 2 models."))


class OtherPrograms(PackageTest):
    def use_program(self, script):
        self.write("bin/modellint", f"#!/bin/sh\n{script}\n")
        os.chmod("bin/modellint", 0o755)
        os.environ["PATH"] = str(self.folder / "bin")

    def test_unknown_fields_pass_through(self):
        answer = modellint.check(DIVERGED).to_dict()
        answer["later"] = {"a": [1]}
        answer["diagnostics"][0]["later"] = 2
        self.write("answer.json", json.dumps(answer))
        self.use_program("/bin/cat answer.json")
        report = modellint.check()
        self.assertEqual((report.later, report["later"], report.errors[0].later), ({"a": [1]}, {"a": [1]}, 2))

    def test_no_answer_is_never_a_pass(self):
        for script, message in [
            ("kill -9 $$", "signal 9"),
            ("echo no library >&2; exit 127", "status 127\nno library"),
            ("true", "no JSON"),
            ("""echo '{"version": 2}'""", "another version"),
        ]:
            self.use_program(script)
            self.assertRaisesRegex(modellint.Error, message, modellint.check)
        os.remove("bin/modellint")
        self.assertRaisesRegex(modellint.Error, "no modellint on PATH", modellint.check)

    def test_keras_is_imported_only_on_demand(self):
        self.write("keras.py", "raise SystemExit('keras was imported')")
        self.env["PYTHONPATH"] = str(ROOT / "python")
        self.run_program(sys.executable, "-Bc", "from modellint import *")
        output = self.run_program(sys.executable, "-Bc", "import modellint; modellint.keras", status=1)
        self.assertEqual(output, "keras was imported\n")


class WatchedFiles(PackageTest):
    def test_folder(self):
        self.write("run[1]/old.keras", "old")
        watch = Watch("run[1]")
        self.assertEqual(watch.written(), [])
        self.write("run[1]/deep/new.keras", "new")
        self.assertEqual(watch.written(), ["run[1]/deep/new.keras"])
        self.write("run[1]/old.keras", "rewritten")
        os.remove("run[1]/deep/new.keras")
        self.assertEqual(watch.written(), ["run[1]/old.keras"])
        self.assertEqual(watch.written(), [])

    def test_placeholders_and_prefixes(self):
        watches = [Watch("run/{epoch:02d}-{loss:.2f}.keras"), Watch("run/ckpt-{epoch}"), Watch("run/ckpt-1")]
        for name in ["01-nan.keras", "other.keras", "ckpt-1.index"]:
            self.write(f"run/{name}", "new")
        expected = [["run/01-nan.keras"], ["run/ckpt-1.index"], ["run/ckpt-1.index"]]
        self.assertEqual([watch.written() for watch in watches], expected)
