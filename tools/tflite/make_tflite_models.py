#!/usr/bin/env python3
"""Convert small models that between them use as many builtin operators as the converter can write.

    make_models.py OUT [--seed N] [--rounds N]

Each model chains a few steps, drawn by the seed, and is left as float32 or quantized in one of five ways. One round
uses every step once. Needs TensorFlow (conda-forge: tensorflow-cpu).
"""

import argparse
import functools
import os
import random
import tempfile
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

os.environ.setdefault("TF_CPP_MIN_LOG_LEVEL", "3")

import numpy as np
import tensorflow as tf

Tensor = Any
Step = Callable[[Tensor], Tensor]  # Takes and gives float32 of rank 4.
IMAGE = (8, 8, 4)
STEPS_PER_MODEL = 4
numbers = np.random.default_rng(0)


def weights(*shape: int) -> Tensor:
    return tf.constant(numbers.uniform(-0.5, 0.5, shape), tf.float32)


def size(x: Tensor, axis: int) -> int:
    return int(x.shape[axis])


def real(x: Tensor) -> Tensor:
    return tf.cast(x, tf.float32)


def whole(x: Tensor, dtype: Any = tf.int32) -> Tensor:
    return tf.cast(x * 3, dtype)


def rows(x: Tensor) -> Tensor:
    return tf.reshape(x, [-1, size(x, 3)])


def like(y: Tensor, x: Tensor) -> Tensor:
    return tf.reshape(y, [-1, *x.shape[1:]])


def conv(x: Tensor, window: int = 3, stride: int = 1, padding: str = "SAME", dilation: int = 1, out: int = 4) -> Tensor:
    return tf.nn.conv2d(x, weights(window, window, size(x, 3), out), stride, padding, dilations=dilation) + weights(out)


def dense(x: Tensor, out: int = 4) -> Tensor:
    return tf.matmul(x, weights(size(x, -1), out)) + weights(out)


def deconv(x: Tensor) -> Tensor:
    shape = [tf.shape(x)[0], size(x, 1) * 2, size(x, 2) * 2, 4]
    return tf.nn.conv2d_transpose(x, weights(3, 3, 4, size(x, 3)), shape, 2) + weights(4)


def conv3d(x: Tensor) -> Tensor:
    volume = tf.nn.conv3d(x[:, None], weights(1, 2, 2, size(x, 3), 4), [1] * 5, "SAME") + weights(4)
    shape = [1, 1, size(x, 1), size(x, 2), 2]
    return tf.squeeze(tf.nn.conv3d_transpose(volume, weights(1, 2, 2, 2, 4), shape, [1] * 5, "SAME"), 1)


def boxes(x: Tensor) -> Tensor:
    corners = tf.reshape(x, [-1])[:16]
    found = tf.raw_ops.NonMaxSuppressionV4(
        boxes=tf.reshape(corners, [4, 4]),
        scores=corners[:4],
        max_output_size=3,
        iou_threshold=0.5,
        score_threshold=0.0,
        pad_to_max_output_size=True,
    )
    soft = tf.image.non_max_suppression_with_scores(tf.reshape(corners, [4, 4]), corners[4:8], 2, soft_nms_sigma=0.5)
    return x + real(tf.reduce_sum(found[0])) + tf.reduce_sum(soft[1])


def spectrum(x: Tensor) -> Tensor:
    waves = tf.signal.rfft2d(x, [4, 4])
    return tf.math.real(waves) + tf.math.imag(waves) * tf.abs(waves)


def segments(x: Tensor, combine: Any) -> Tensor:
    flat = tf.reshape(x, [size(x, 1), -1])
    ids = tf.constant([i % 2 for i in range(size(x, 1))])
    return tf.reshape(combine(flat, ids, 2), [1, 2, size(x, 2), size(x, 3)])


def sorted_segments(x: Tensor) -> Tensor:
    return x + tf.reduce_max(tf.math.segment_sum(tf.reshape(x, [-1])[:4], tf.constant([0, 0, 1, 2])))


def scatter(x: Tensor) -> Tensor:
    return x + tf.scatter_nd([[0], [2]], tf.reshape(x, [-1])[:2], [4])[: size(x, 3)][:1]


def sparse(x: Tensor) -> Tensor:
    values = tf.reshape(x, [-1])[:2]
    filled = tf.raw_ops.SparseToDense(
        sparse_indices=[[0, 0], [1, 0]], output_shape=[size(x, 2), 1], sparse_values=values, default_value=0.0
    )
    return x + filled


def loop(x: Tensor) -> Tensor:
    kernel = weights(size(x, 3))
    return tf.while_loop(lambda i, _: i < 3, lambda i, y: (i + 1, tf.tanh(y * kernel) + x), (0, x))[1]


def scan(x: Tensor) -> Tensor:
    def body(i: Tensor, state: Tensor) -> tuple[Tensor, Tensor]:
        return i + 1, tf.sigmoid(dense(state + tf.gather(x, i, axis=1), size(x, 3)))

    return tf.while_loop(lambda i, _: i < size(x, 1), body, (0, x[:, 0]))[1][:, None] + x


def update(x: Tensor) -> Tensor:
    from tensorflow.compiler.tf2xla.python import xla

    return tf.ensure_shape(xla.dynamic_update_slice(x, x[:, :1] * 2, tf.constant([0, 1, 0, 0])), x.shape)


def diagonal(x: Tensor) -> Tensor:
    square = tf.linalg.diag(x[:, 0])
    return tf.linalg.set_diag(square + 1, x[:, 1])


def attention(x: Tensor) -> Tensor:
    scores = tf.nn.softmax(tf.matmul(x, dense(x, size(x, 3)), transpose_b=True))
    return tf.matmul(scores, x)


def normalize(x: Tensor) -> Tensor:
    mean, variance = tf.nn.moments(x, [3], keepdims=True)
    return (x - mean) * tf.math.rsqrt(variance + 0.01)


# Steps that the quantizer can turn into integers.
LAYERS: dict[str, Step] = {
    "conv": lambda x: tf.nn.relu6(conv(x)),
    "wide": lambda x: conv(tf.nn.relu(conv(x, out=32)), 1),
    "strided": lambda x: conv(tf.pad(x, [[0, 0], [2, 2], [2, 2], [0, 0]]), 3, 2, "VALID"),
    "dilated": lambda x: conv(x, dilation=2),
    "depthwise": lambda x: tf.nn.depthwise_conv2d(x, weights(3, 3, size(x, 3), 2), [1] * 4, "SAME"),
    "deconv": lambda x: tf.nn.avg_pool2d(deconv(x), 2, 2, "VALID"),
    "dense": lambda x: like(dense(tf.nn.relu(dense(rows(x), 256)), size(x, 3)), x),
    "pool": lambda x: tf.nn.max_pool2d(x, 2, 1, "SAME") - x,
    "gate": lambda x: x * tf.sigmoid(tf.reduce_mean(x, [1, 2], keepdims=True)),
    "attention": attention,
    "normalize": normalize,
    "activations": lambda x: tf.nn.leaky_relu(x) + tf.tanh(x) + tf.nn.elu(x),
    "swish": lambda x: tf.nn.gelu(x * tf.nn.relu6(x + 3) * (1 / 6)),
    "clipped": lambda x: tf.maximum(tf.minimum(tf.abs(x), 1.0), -1.0) + tf.minimum(tf.nn.relu(x), 1.0),
    "prelu": lambda x: tf.nn.relu(x) + -weights(size(x, 3)) * tf.nn.relu(-x),
    "logs": lambda x: tf.nn.log_softmax(tf.math.log(tf.exp(x) + 1)),
    "unit": lambda x: x * tf.math.rsqrt(tf.maximum(tf.reduce_sum(tf.square(x), 3, keepdims=True), 1e-12)),
    "split": lambda x: tf.concat(tf.split(tf.concat([x, x], 3), 2, 3)[::-1], 1),
    "split_v": lambda x: tf.concat(tf.split(x, [1, -1], 1)[::-1], 1),
    "stack": lambda x: tf.stack(tf.unstack(x[:, :2], axis=1)[::-1], 1),
    "slice": lambda x: tf.slice(x, [0, 0, 0, 0], [-1, 2, 2, -1]) + x[:, :3:2, -2:][:, :1],
    "transpose": lambda x: tf.transpose(x, [0, 2, 1, 3]),
    "mirror": lambda x: tf.pad(x, [[0, 0], [1, 1], [1, 1], [0, 0]], "REFLECT"),
    "pad_v2": lambda x: tf.pad(x, [[0, 0], [0, 2], [1, 1], [0, 0]], constant_values=0.25),
    "bilinear": lambda x: tf.image.resize(x, [6, 4]),
    "nearest": lambda x: tf.image.resize(x, [4, 6], "nearest"),
    "depth": lambda x: tf.nn.depth_to_space(tf.tanh(tf.nn.space_to_depth(x[:, :2, :2], 2)), 2),
    "batch": lambda x: tf.batch_to_space(
        tf.tanh(tf.space_to_batch(x[:, :2, :2], [2, 2], [[1, 1], [0, 2]])), [2, 2], [[0, 0], [0, 0]]
    ),
    "gather": lambda x: tf.gather(x, [1, 0, 1, 1], axis=2),
    "gather_nd": lambda x: tf.gather_nd(x, [[[0, 1], [0, 0]]]),
    "extremes": lambda x: x - tf.reduce_max(x, 1, keepdims=True) + tf.reduce_min(x, [3])[..., None],
    "sums": lambda x: x + tf.reduce_sum(x, 2, keepdims=True) + tf.reduce_prod(x[..., :2], 3, keepdims=True),
    "tile": lambda x: tf.tile(x[:, :2], [1, 2, 1, 1]),
    "reverse": lambda x: tf.reverse(x, [1]),
    "top_k": lambda x: tf.math.top_k(x, 2).values,
    "select": lambda x: tf.where(x > 0.1, x, tf.reduce_mean(x)),
    "broadcast": lambda x: tf.broadcast_to(x[:, :1], [1, 4, *x.shape[2:]]),
    "difference": lambda x: tf.math.squared_difference(x, weights(size(x, 3))),
}
OTHERS: dict[str, Step] = {
    "conv3d": conv3d,
    "boxes": boxes,
    "spectrum": spectrum,
    "scatter": scatter,
    "sparse": sparse,
    "loop": loop,
    "scan": scan,
    "update": update,
    "diagonal": diagonal,
    "sorted_segments": sorted_segments,
    "segment_sum": lambda x: segments(x, tf.math.unsorted_segment_sum) + segments(x, tf.math.unsorted_segment_prod),
    "segment_max": lambda x: segments(x, tf.math.unsorted_segment_max) - segments(x, tf.math.unsorted_segment_min),
    "branch": lambda x: tf.cond(tf.reduce_sum(x) > 0, lambda: x * weights(size(x, 3)), lambda: tf.exp(x) - 1),
    "rounding": lambda x: tf.floor(x) + tf.math.ceil(x) * tf.round(x) + tf.sign(x),
    "waves": lambda x: tf.atan2(tf.sin(x), tf.cos(x)) / (tf.sqrt(tf.square(x)) + 1),
    "powers": lambda x: tf.add_n([tf.pow(tf.abs(x), 1.5), -x, x // 0.3, x % 0.3]),
    "logic": lambda x: real(tf.logical_or(tf.logical_and(x < 0.5, x >= 0), tf.logical_not(x <= tf.tanh(x)))),
    "equal": lambda x: real(tf.equal(whole(x), 1)) - real(tf.not_equal(whole(x, tf.int64), 2)),
    "any": lambda x: x * real(tf.reduce_any(x > 0, 1, keepdims=True)) * real(tf.reduce_all(x < 2, 3, keepdims=True)),
    "bits": lambda x: real(tf.bitwise.right_shift(tf.bitwise.bitwise_xor(whole(x), 5), 1)),
    "bitcast": lambda x: real(tf.bitcast(whole(x), tf.uint8))[..., 0],
    "integers": lambda x: real(tf.maximum(whole(x) * 3 - 1, 2) // 2 + whole(x) % 2),
    "one_hot": lambda x: tf.one_hot(tf.argmax(x, 3), 4) + real(tf.argmin(x, 3, tf.int32))[..., None],
    "embedding": lambda x: tf.nn.embedding_lookup(weights(300, 4), tf.argmax(x, 3, tf.int32)),
    "cumsum": lambda x: tf.cumsum(x, 1, exclusive=True),
    "sequence": lambda x: tf.reverse_sequence(x, [2], 1, 0),
    "where": lambda x: x + real(tf.reduce_sum(tf.where(x > 0.5))),
    "unique": lambda x: x + real(tf.reduce_sum(tf.unique(tf.reshape(whole(x), [-1]))[0])),
    "range": lambda x: x + tf.reduce_sum(real(tf.range(tf.abs(whole(tf.reduce_max(tf.tanh(x)))) + 2))),
    "fill": lambda x: x + tf.fill(tf.shape(x), tf.reduce_max(x)) + tf.zeros_like(x),
    "shapes": lambda x: tf.broadcast_to(x[..., :1], tf.broadcast_dynamic_shape(tf.shape(x), [1, 1, 1])) + x,
    "buckets": lambda x: real(tf.raw_ops.Bucketize(input=x, boundaries=[-0.5, 0.0, 0.5])),
    "response": lambda x: tf.nn.local_response_normalization(x, 2),
    "select_v1": lambda x: tf.compat.v1.where(x > 0, x, x * x),
    "noise": lambda x: x + tf.random.uniform([size(x, 3)], seed=1) * tf.random.normal([size(x, 3)], seed=2),
    "sample": lambda x: x + real(tf.random.categorical(rows(x)[:1], 1, seed=3)),
}


def samples(shape: tuple[int, ...]) -> Callable[[], Iterator[list[Any]]]:
    return lambda: ([numbers.uniform(-1, 1, shape).astype(np.float32)] for _ in range(4))


def convert(converter: Any, mode: str, shape: tuple[int, ...]) -> bytes:
    if mode != "float":
        converter.optimizations = [tf.lite.Optimize.DEFAULT]
    if mode == "float16":
        converter.target_spec.supported_types = [tf.float16]
    if mode in ("int8", "uint8", "int16"):
        converter.representative_dataset = samples(shape)
    if mode == "uint8":
        converter.inference_input_type = tf.uint8
    if mode == "int16":
        operators = tf.lite.OpsSet
        converter.target_spec.supported_ops = [
            operators.EXPERIMENTAL_TFLITE_BUILTINS_ACTIVATIONS_INT16_WEIGHTS_INT8,
            operators.TFLITE_BUILTINS,
        ]
    return bytes(converter.convert())


def chain(steps: list[Step], mode: str, batch: int | None) -> bytes:
    def run(x: Tensor) -> Tensor:
        for step in steps:
            x = step(x)
        return x

    module = tf.Module()
    module.run = tf.function(run, autograph=False)
    function = module.run.get_concrete_function(tf.TensorSpec([batch, *IMAGE]))
    return convert(tf.lite.TFLiteConverter.from_concrete_functions([function], module), mode, (1, *IMAGE))


def stateful(width: int) -> bytes:
    """Two signatures that share a variable and a table."""
    module = tf.Module()
    module.total = tf.Variable(tf.zeros([1, width]))
    entries = tf.lookup.KeyValueTensorInitializer(["a", "b"], tf.constant([1, 2], tf.int64))
    module.table = tf.lookup.StaticHashTable(entries, -1)

    def add(x: Tensor) -> dict[str, Tensor]:
        return {"total": module.total.assign(dense(x, width)) + 1}

    def find(word: Tensor) -> dict[str, Tensor]:
        return {"id": real(module.table.lookup(word)) + module.total, "size": module.table.size()}

    signatures = {
        "add": tf.function(add, autograph=False).get_concrete_function(tf.TensorSpec([1, 3])),
        "find": tf.function(find, autograph=False).get_concrete_function(tf.TensorSpec([1], tf.string)),
    }
    with tempfile.TemporaryDirectory() as folder:
        tf.saved_model.save(module, folder, signatures)
        return bytes(tf.lite.TFLiteConverter.from_saved_model(folder).convert())


def recipes(rng: random.Random) -> Iterator[tuple[str, Callable[[], bytes]]]:
    everything = LAYERS | OTHERS
    for names, modes in (
        (list(everything), ["float"] * 4 + ["float16", "dynamic"]),
        (list(LAYERS), ["int8", "int8", "uint8"]),
        (list(LAYERS), ["int16", "int16", "dynamic"]),
    ):
        rng.shuffle(names)
        for first in range(0, len(names), STEPS_PER_MODEL):
            chosen, mode = names[first : first + STEPS_PER_MODEL], rng.choice(modes)
            steps, batch = [everything[name] for name in chosen], rng.choice([1, 1, None])
            yield "-".join([mode, *chosen]), functools.partial(chain, steps, mode, batch)
    width = rng.randrange(2, 9)
    yield f"stateful-{width}", functools.partial(stateful, width)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("out", type=Path)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--rounds", type=int, default=1)
    args = parser.parse_args()
    args.out.mkdir(parents=True, exist_ok=True)
    rng = random.Random(args.seed)
    for _ in range(args.rounds):
        for name, make in recipes(rng):
            try:
                (args.out / f"{name}.tflite").write_bytes(make())
            except Exception as error:  # Some chains do not fit together, and the converter has many exception types.
                print(f"{name}: skipped: {' '.join(str(error).split())[:200]}", flush=True)


if __name__ == "__main__":
    main()
