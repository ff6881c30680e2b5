"""Each function writes a healthy model of a given size into the current directory, for scaling.py."""

import json
import math
import shutil
import tarfile
from pathlib import Path

import flatbuffers
import numpy as np
import tensorflow as tf
import workloads
from google.protobuf import json_format
from tensorflow.core.framework import graph_pb2
from tensorflow.core.protobuf import saved_model_pb2
from tensorflow.lite.python import schema_py_generated as tflite

SAMPLE_MODEL = Path(__file__).resolve().parent.parent / "examples/healthy/sentiment"


def chain_of(count: int) -> graph_pb2.GraphDef:
    graph = workloads.new_graph()
    last = workloads.add_placeholder(graph, "input", [None, 2])
    for i in range(count - 1):
        last = workloads.add_node(graph, f"model/block_{i // 100}/relu_{i}", "Relu", last).name
    return graph


def write_nodes(count: int) -> None:
    workloads.write_binary("graph.pb", chain_of(count))


def write_functions(count: int) -> None:
    """Each function calls the next, so the call chain is as deep as there are functions."""
    graph = workloads.new_graph()
    graph.node.add(name="call", op="f0", input=[workloads.add_placeholder(graph, "input", [None, 2])])
    for i in range(count):
        function = graph.library.function.add(ret={"y": "inner:y:0" if i + 1 < count else "x"})
        function.signature.name = f"f{i}"
        function.signature.input_arg.add(name="x", type=workloads.FLOAT)
        function.signature.output_arg.add(name="y", type=workloads.FLOAT)
        if i + 1 < count:
            function.node_def.add(name="inner", op=f"f{i + 1}", input=["x"])
    workloads.write_binary("graph.pb", graph)


def write_tensors(count: int) -> None:
    value = tf.ones([4])
    workloads.save_tensors({f"tower_{i // 100}/unit_{i}/bias": value for i in range(count)})


def write_grid(rows: int, columns: int) -> None:
    specs = [f"{2 * rows} {2 * columns} {2 * r},2:{2 * c},2" for r in range(rows) for c in range(columns)]
    np.random.default_rng(workloads.SEED).shuffle(specs)
    count = len(specs)
    tf.raw_ops.SaveV2(
        prefix="model", tensor_names=["embedding"] * count, shape_and_slices=specs, tensors=[tf.ones([2, 2])] * count
    )


def write_square_grid(count: int) -> None:
    write_grid(math.isqrt(count), count // math.isqrt(count))


def write_models(count: int) -> None:
    for i in range(count):
        shutil.copytree(SAMPLE_MODEL, f"model_{i}")


def write_function_outputs(count: int) -> None:
    graph = workloads.new_graph()
    graph.node.add(name="call", op="outer", input=[workloads.add_placeholder(graph, "input", [None, 2])])
    for name, value in (("inner", "x"), ("outer", "call:y{}:0")):
        function = graph.library.function.add(ret={f"y{i}": value.format(i) for i in range(count)})
        function.signature.name = name
        function.signature.input_arg.add(name="x", type=workloads.FLOAT)
        for i in range(count):
            function.signature.output_arg.add(name=f"y{i}", type=workloads.FLOAT)
    function.node_def.add(name="call", op="inner", input=["x"])
    workloads.write_binary("graph.pb", graph)


def write_signatures(count: int) -> None:
    """Each has a head and an input of its own, on a trunk of 20 nodes for each."""
    model = saved_model_pb2.SavedModel(saved_model_schema_version=1)
    meta = model.meta_graphs.add(graph_def=chain_of(20 * count))
    meta.meta_info_def.tags.append("serve")
    trunk = meta.graph_def.node[-1].name
    for i in range(count):
        own = workloads.add_placeholder(meta.graph_def, f"own_{i}", [None, 2])
        head = workloads.add_node(meta.graph_def, f"head_{i}", "AddV2", trunk, own).name
        signature = meta.signature_def[f"head_{i}" if i else "serving_default"]
        for side, name in ((signature.inputs, "input"), (signature.inputs, own), (signature.outputs, head)):
            side[name].name, side[name].dtype = f"{name}:0", workloads.FLOAT
            side[name].tensor_shape.CopyFrom(tf.TensorShape([None, 2]).as_proto())
    workloads.write_binary("saved_model.pb", model)


def write_v1_tensor(mebibytes: int) -> None:
    tf.raw_ops.Save(filename="model.ckpt", tensor_names=["embedding"], data=[tf.ones([mebibytes * 256, 1024])])


def write_keras_layers(count: int) -> None:
    inputs = tf.keras.Input([2])
    # Side by side, as Keras follows a chain by recursion.
    outputs = tf.keras.layers.Add()([tf.keras.layers.Dense(2)(inputs) for _ in range(count)])
    tf.keras.Model(inputs, outputs).save("model.keras")


def write_safetensors(count: int) -> None:
    entries = {f"w{i}": {"dtype": "F32", "shape": [4], "data_offsets": [16 * i, 16 * i + 16]} for i in range(count)}
    header = json.dumps(entries).encode()
    data = np.ones(4 * count, np.float32).tobytes()
    Path("model.safetensors").write_bytes(len(header).to_bytes(8, "little") + header + data)


def write_tfjs_nodes(count: int) -> None:
    topology = json_format.MessageToDict(chain_of(count))
    Path("model.json").write_text(
        json.dumps({"format": "graph-model", "modelTopology": topology, "weightsManifest": []})
    )


def write_tflite_operators(count: int) -> None:
    subgraph = tflite.SubGraphT()
    subgraph.inputs, subgraph.outputs = [0], [count]
    subgraph.tensors = [tflite.TensorT() for _ in range(count + 1)]
    subgraph.operators = [tflite.OperatorT() for _ in range(count)]
    for i, tensor in enumerate(subgraph.tensors):
        tensor.name, tensor.shape = f"t{i}", [1, 2]
    for i, operator in enumerate(subgraph.operators):
        operator.inputs, operator.outputs = [i], [i + 1]
    relu = tflite.OperatorCodeT()
    relu.builtinCode = relu.deprecatedBuiltinCode = tflite.BuiltinOperator.RELU
    model = tflite.ModelT()
    model.version, model.operatorCodes, model.subgraphs, model.buffers = 3, [relu], [subgraph], [tflite.BufferT()]
    builder = flatbuffers.Builder()
    builder.Finish(model.Pack(builder), b"TFL3")
    Path("model.tflite").write_bytes(builder.Output())


def write_archived_models(count: int) -> None:
    with tarfile.open("models.tar.gz", "w:gz") as archive:
        for i in range(count):
            archive.add(SAMPLE_MODEL, f"model_{i}")
