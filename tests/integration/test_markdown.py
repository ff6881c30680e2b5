"""Renders the Markdown report with GitHub's own parser."""

import json
import random
import shutil
import struct
import unittest
from xml.etree import ElementTree

from support import PROGRAM, FolderTest

NAMES = [
    "a|b",
    "a\\|b",
    "`a` ``b``",
    "ends in \\",
    "<img src=x onerror=alert(1)> </code> <!-- &amp;",
    "[a](http://example.com) ![b](c) www.example.com www. a@example.com",
    "ping @octocat about #12 and GH-7 :smile: $x$",
    "**a** _b_ ~~c~~ [^1]",
]
PIECES = [*"`|\\ *_~[]()<>!#@:&$'.,-", "``", "www", "a", "http://a.b", "\n", "é"]
REPORT_EACH_TENSOR = "custom: [{id: a/b, each: model.Tensor, require: {elements: {min: 2}}}]\n"
OWN_TAGS = {"body", "h3", "h4", "p", "ul", "li", "strong", "code", "table", "thead", "tbody", "tr", "th", "td"}


def prose_of(element):
    """The text outside code, in which GitHub looks for mentions, references and emoji."""
    if element.tag == "code":
        return " "
    return (element.text or "") + "".join(prose_of(child) + (child.tail or "") for child in element)


@unittest.skipUnless(shutil.which("cmark-gfm"), "needs cmark-gfm")
class Markdown(FolderTest):
    def write_weights(self, path, names, value):
        header = {
            name: {"dtype": "F32", "shape": [1], "data_offsets": [4 * i, 4 * i + 4]} for i, name in enumerate(names)
        }
        text = json.dumps(header).encode()
        (self.folder / path).write_bytes(struct.pack("<Q", len(text)) + text + struct.pack("<f", value) * len(header))

    def render(self, *words, status):
        self.run_program(
            PROGRAM, *words, "--report=markdown=../report.md", "--report=json=../report.json", status=status
        )
        self.assertLess((self.top / "report.md").stat().st_size, 65536)
        extensions = ["-e", "table", "-e", "autolink", "-e", "strikethrough", "-e", "tasklist", "-e", "footnotes"]
        html = self.run_program("cmark-gfm", "--unsafe", *extensions, self.top / "report.md")
        page = ElementTree.fromstring(f"<body>{html}</body>")
        self.assertLessEqual({element.tag for element in page.iter()}, OWN_TAGS)
        self.assertNotRegex(prose_of(page), r"[@#$<>\[\]`*|\\]|:\w|GH-")
        return page, json.loads((self.top / "report.json").read_text())

    def assert_messages_are_shown(self, names):
        self.write("modellint.yaml", REPORT_EACH_TENSOR)
        self.write_weights("@a|`b` <i>.safetensors", names, 1)
        page, report = self.render("check", status=1)
        self.assertEqual(page.find("h4/code").text, "@a|`b` <i>.safetensors")
        self.assertEqual(len(report["diagnostics"]), len(names))
        for item, diagnostic in zip(page.findall("ul/li"), report["diagnostics"], strict=True):
            self.assertEqual("".join(item.itertext()).split("\n")[0], f"error a/b: {diagnostic['message']}")

    def test_a_message_reads_as_it_does_in_json(self):
        self.assert_messages_are_shown([*NAMES, "a\n\n# b\n- c", "  two  spaces  "])

    def test_so_it_does_for_random_names(self):
        chance = random.Random(1)
        for _ in range(20):
            self.assert_messages_are_shown([f"{i}" + "".join(chance.choices(PIECES, k=12)) for i in range(20)])

    def test_a_fence_is_never_too_long_to_close(self):
        self.write("modellint.yaml", REPORT_EACH_TENSOR)
        self.write_weights("model.safetensors", ["`" * 200 + "@octocat<b>"], 1)
        page, _ = self.render("check", status=1)
        self.assertIn("@octocat<b>", "".join(page.itertext()))

    def test_a_name_stays_in_its_cell(self):
        self.write_weights("old.safetensors", NAMES, 1)
        self.write_weights("new.safetensors", [*NAMES, "@new"], 2)
        page, _ = self.render("diff", "old.safetensors", "new.safetensors", "--values", status=0)
        rows = [["".join(cell.itertext()) for cell in row] for row in page.findall("table/tbody/tr")]
        self.assertCountEqual(rows, [[name, "100%", "1", "1 of 1"] for name in NAMES])

    def test_a_flood_in_each_part_fits_a_comment_and_says_what_is_left_out(self):
        names = [f"{'layer/' * 20}{i}" for i in range(30)]
        for i in range(100):
            self.write_weights(f"{i}.safetensors", names, 1)
        self.run_program("sh", "-c", "git init -q && git add -A && git commit -qm first")
        for i in range(400):
            self.write_weights(f"{i}.safetensors", names[i % 3 + 1 :], 2)
        page, _ = self.render("diff", "--against", "HEAD", "--values", status=0)
        text = "".join(page.itertext())
        for notice in [r"\d+ of \d+ findings are left out", r"values of \d+ models are left out", r"\n\d+ more; "]:
            self.assertRegex(text, notice)
