"""Each function writes configs, scripts and models that pass `check` into the current directory, for scaling.py."""

import shutil
from collections.abc import Iterable
from pathlib import Path

import growing_models as models
import numpy as np
import workloads

DANGLING = 'node {{ name: "{}" op: "NoOp" input: "^gone_{}" }}'


def write_lines(path: str, *parts: str | Iterable[str]) -> None:
    lines = [line for part in parts for line in ([part] if isinstance(part, str) else part)]
    Path(path).parent.mkdir(parents=True, exist_ok=True)
    Path(path).write_text("\n".join(lines) + "\n", encoding="utf-8")


def write_teams(count: int) -> None:
    for i in range(count):
        write_lines(f"team_{i}/graph.pbtxt", DANGLING.format("n", i))


def conversion_of(graph: str, output: str) -> list[str]:
    files = [f"--graph_def_file={graph}", f"--output_file={output}.tflite"]
    return ["--enable_v1_converter", *files, "--input_arrays=input", "--output_arrays=model/block_0/relu_0"]


def write_waived_findings(count: int) -> None:
    write_lines("graph.pbtxt", (DANGLING.format(f"layer_{i}/n", i) for i in range(count)))
    write_lines(
        "modellint.yaml", "waivers:", (f"- {{rule: graph, subject: 'layer_{i}/.*', reason: x}}" for i in range(count))
    )


def write_globs(count: int) -> None:
    write_teams(count)
    waivers = (f"- {{rule: graph, path: '**/team_{i}/**', reason: x}}" for i in range(count))
    overrides = (f"- {{paths: ['**/team_{i}/**'], rules: {{weights: off}}}}" for i in range(count))
    write_lines("modellint.yaml", "waivers:", waivers, "overrides:", overrides)


def write_shared_config(count: int) -> None:
    write_teams(count)
    waivers = (f"- {{rule: graph, path: 'team_{i}/**', reason: x}}" for i in range(count))
    write_lines("shared.yaml", "locked: [graph, weights]", "waivers:", waivers)
    for i in range(count):
        write_lines(f"team_{i}/modellint.yaml", "extends: [../shared.yaml]")


def write_excluded_files(count: int) -> None:
    models.write_nodes(2)
    write_lines("modellint.yaml", "exclude: ['data/**']")
    for i in range(count):
        write_lines(f"data/part-{i}.parquet", "0")


def write_deep_folders(depth: int) -> None:
    write_lines("modellint.yaml", "exclude: [other/]")
    for level in range(depth):
        write_lines("d/" * level + "graph.pbtxt", 'node { name: "n" op: "NoOp" }')


def write_flagfiles(count: int) -> None:
    models.write_nodes(2)
    for i in range(count):
        write_lines(f"m{i}.flags", conversion_of("graph.pb", f"m{i}"))


def write_script(count: int) -> None:
    """The graphs are in a hidden folder, so that only the script reads them."""
    Path(".graphs").mkdir()
    graph = models.chain_of(20_000)
    for i in range(count):
        workloads.write_binary(f".graphs/{i}.pb", graph)
    write_lines(
        "convert.sh", (" ".join(["tflite_convert", *conversion_of(f".graphs/{i}.pb", "m")]) for i in range(count))
    )


def write_name_patterns(count: int) -> None:
    """With 100 nodes for each."""
    models.write_nodes(100 * count + 1)
    entries = (f'entries {{ name_regexp: ".*block_{i}/.*" min: 0 max: 6 }}' for i in range(count))
    write_lines("info.pbtxt", "# proto-message: tflite.ArraysExtraInfo", entries)
    write_lines("modellint.yaml", "conversions: [{flags: info.pbtxt, model: graph.pb}]")


def write_restores(count: int) -> None:
    """With 1 MiB of the checkpoint for each."""
    workloads.save_tensors({"kernel": np.ones([count * 256, 1024], "float32")})
    for i in range(count):
        write_lines(f"task_{i}.meta", 'graph_def { node { name: "n" op: "NoOp" } }')
    write_lines("modellint.yaml", "restores:", (f"- {{graph: task_{i}.meta, checkpoint: model}}" for i in range(count)))


def write_served_models(count: int) -> None:
    for i in range(count):
        shutil.copytree(models.SAMPLE_MODEL, f"models/m{i}/1")
    entries = (
        f'config {{ name: "m{i}" base_path: "/models/m{i}" model_platform: "tensorflow" }}' for i in range(count)
    )
    write_lines("models.config", "model_config_list {", entries, "}")
    write_lines("modellint.yaml", "target: {model-roots: {/models: models}}")
