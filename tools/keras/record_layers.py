#!/usr/bin/env python3
"""Record the shapes that Keras gives the weights and outputs of each kind of layer, for tests/keras_layers_test.cc.

    record_layers.py tests/data/keras_layers.jsonl

Each line is a layer or operation as Keras saves it, without what has no bearing on shapes, and its inputs.
"""

import json
import sys
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import Any

import keras
from keras import layers as n
from keras import ops

Shape = tuple[int | None, ...]
Case = tuple[Callable[..., Any], Sequence[Shape]]
VECTOR, SEQUENCE, IMAGE, VOLUME = (6,), (9, 4), (9, 8, 4), (7, 6, 5, 4)
BY_RANK = {1: SEQUENCE, 2: IMAGE, 3: VOLUME}
LEFT_OUT = ("initializer", "regularizer", "constraint", "dtype", "trainable", "registered_name", "build_config", "seed")


def spatial() -> Iterator[Case]:
    for rank, shape in BY_RANK.items():

        def make(pattern: str, *arguments: Any, rank: int = rank, **options: Any) -> Any:
            return getattr(n, pattern.replace("?", f"{rank}D"))(*arguments, **options)

        yield make("Conv?", 6, 3, strides=2, groups=2), [shape]
        yield make("Conv?", 2, 2, dilation_rate=2, data_format="channels_first", use_bias=False), [shape]
        yield make("Conv?Transpose", 3, 3, strides=2), [shape]
        yield make("Conv?Transpose", 3, 4, strides=3, padding="same", output_padding=1), [shape]
        yield make("ConvLSTM?", 2, 2, return_sequences=True, return_state=True), [(3, *shape)]
        yield make("MaxPooling?", 3, 2, "same"), [shape]
        yield make("GlobalMaxPooling?", keepdims=True), [shape]
        for pattern in ("AveragePooling?", "AdaptiveMaxPooling?", "UpSampling?", "ZeroPadding?", "Cropping?"):
            yield make(pattern, 2), [shape]
        yield make("GlobalAveragePooling?"), [shape]
        yield make("SpatialDropout?", 0.1), [shape]
        if rank < 3:
            yield make("DepthwiseConv?", 3, depth_multiplier=2), [shape]
            yield make("SeparableConv?", 5, 3, 2, "same", depth_multiplier=2), [shape]


def on_one_input() -> Iterator[Case]:
    for_sequences = [
        n.Dense(3), n.EinsumDense("abc,cde->abde", (9, 2, 3), bias_axes="e"), n.EinsumDense("...x,xy->...y", 5),
        n.Conv1D(2, 3, padding="causal"), n.BatchNormalization(axis=1, center=False), n.LayerNormalization([1, 2]),
        n.GroupNormalization(2), n.RMSNormalization(), n.Normalization(), n.Normalization(None), n.UnitNormalization(),
        n.SpectralNormalization(n.Dense(3)), n.PReLU(), n.PReLU(shared_axes=[1]), n.Softmax(1), n.Flatten(),
        n.Reshape((-1, 3)), n.Permute((2, 1)), n.ReLU(), n.Masking(), n.Activation("tanh"), n.GaussianNoise(0.1),
        n.LSTM(3, return_state=True), n.GRU(3, return_sequences=True), n.GRU(3, reset_after=False),
        n.SimpleRNN(3, use_bias=False), n.RNN([n.GRUCell(2), n.LSTMCell(3)]), n.TimeDistributed(n.Dense(2)),
        n.Bidirectional(n.LSTM(3, return_state=True)), n.Bidirectional(n.GRU(3), merge_mode=None),
        n.Bidirectional(n.SimpleRNN(3, return_sequences=True), merge_mode="mul"),
    ]  # fmt: skip
    yield from ((layer, [SEQUENCE]) for layer in for_sequences)
    for_images = [
        n.ZeroPadding2D(((1, 0), (2, 3))), n.Cropping2D((1, 2)), n.Resizing(5, 6), n.CenterCrop(4, 3),
        n.RandomCrop(4, 3), n.Rescaling(0.5), n.RandomFlip(), n.Pipeline([n.Resizing(5, 6), n.RandomZoom(0.1)]),
    ]  # fmt: skip
    yield from ((layer, [IMAGE]) for layer in for_images)
    for_vectors = [n.Embedding(7, 3), n.RepeatVector(2), n.CategoryEncoding(5), n.Hashing(3), n.Dropout(0.1)]
    yield from ((layer, [VECTOR]) for layer in for_vectors)


def on_two_inputs() -> Iterator[Case]:
    def of_list(layer: Any) -> Callable[..., Any]:
        return lambda *inputs: layer(list(inputs))

    for layer in (n.Concatenate(1), n.Dot(2), n.Attention(use_scale=True), n.AdditiveAttention()):
        yield of_list(layer), [SEQUENCE, (5, 4)]
    yield of_list(n.Multiply()), [SEQUENCE, (1, 4)]
    yield of_list(n.Dot(1)), [VECTOR, VECTOR]
    yield n.MultiHeadAttention(2, 3), [SEQUENCE, (5, 6)]
    yield n.MultiHeadAttention(2, 3, value_dim=5, output_shape=(7, 2), use_bias=False), [SEQUENCE, (5, 6)]
    yield n.GroupQueryAttention(3, 4, 2), [SEQUENCE, (5, 4)]
    yield ops.matmul, [SEQUENCE, (4, 2)]
    yield ops.maximum, [SEQUENCE, (9, 1)]
    yield lambda a, b: ops.stack([a, b], -1), [SEQUENCE, SEQUENCE]
    yield lambda a, b: ops.concatenate([a, b], 1), [SEQUENCE, (5, 4)]


def operations() -> Iterator[Case]:
    functions: list[Callable[..., Any]] = [
        ops.tanh, ops.softmax, ops.transpose, lambda x: x * 2, lambda x: ops.mean(x, (1, 2)),
        lambda x: ops.sum(x, -1, True), lambda x: ops.argmax(x, 1), lambda x: ops.expand_dims(x, -2),
        lambda x: ops.transpose(x, (0, 3, 1, 2)), lambda x: ops.swapaxes(x, 1, -1), lambda x: ops.reshape(x, (-1, 36)),
        lambda x: ops.split(x, 2, 2), lambda x: ops.tile(x, (2, 3)), lambda x: ops.repeat(x, 2, 1),
        lambda x: ops.pad(x, ((0, 0), (1, 2), (0, 0), (3, 0))), lambda x: x[:, -1], lambda x: x[..., None, 1:],
        lambda x: x[:, 1:-2:2, -20:3],
    ]  # fmt: skip
    yield from ((function, [IMAGE]) for function in functions)
    yield lambda x: ops.squeeze(x, 1), [(1, 4)]


def trimmed(value: Any) -> Any:
    if isinstance(value, (list, tuple)):
        return [trimmed(item) for item in value]
    if not isinstance(value, dict) or str(value.get("class_name")).startswith("__"):
        return value
    return {
        key: trimmed(item) for key, item in value.items() if not key.endswith(LEFT_OUT) and key != "shared_object_id"
    }


def main() -> None:
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    lines = []
    for call, shapes in [*spatial(), *on_one_input(), *on_two_inputs(), *operations()]:
        inputs = [keras.Input(shape, name=name) for shape, name in zip(shapes, "ab", strict=False)]
        model = keras.Model(inputs, keras.tree.flatten(call(*inputs)))
        record = {
            "layer": trimmed(keras.saving.serialize_keras_object(model)["config"]["layers"][-1]),
            "inputs": [tensor.shape for tensor in inputs],
            "weights": [tuple(weight.shape) for weight in model.weights],
            "outputs": [tensor.shape for tensor in model.outputs],
        }
        lines.append(json.dumps(record, separators=(",", ":")) + "\n")
    Path(sys.argv[1]).write_text("".join(lines))


if __name__ == "__main__":
    main()
