#!/usr/bin/env python3
"""Save small healthy models that together use most of Keras's layers, as input for mutate_keras.py.

    make_models.py OUT tuning|held-out [--module tf_keras]

The rules were tuned on mutants of the first set. Keep the second for measuring.
"""

import argparse
import importlib
import warnings
from collections.abc import Callable
from pathlib import Path
from typing import Any

Makers = dict[str, Callable[[], Any]]


def tuning(keras: Any) -> Makers:
    n = keras.layers

    def chain(shape: tuple[int | None, ...], *layers: Any, dtype: str = "float32") -> Any:
        return keras.Sequential([keras.Input(shape, dtype=dtype), *layers])

    def two_towers() -> Any:
        a, b = keras.Input((5, 4)), keras.Input((3, 4))
        x = n.Concatenate()([n.Attention(use_scale=True)([a, b]), n.AdditiveAttention()([a, b])])
        y = n.Dot(axes=2)([a, b])
        z = n.Average()([n.Maximum()([a, a]), n.Multiply()([a, n.Minimum()([a, a])])])
        return keras.Model([a, b], [n.Dense(2)(n.Concatenate(axis=-1)([x, y, z])), n.Softmax()(y)])

    def encoder_decoder() -> Any:
        a, b = keras.Input((4, 3)), keras.Input((None, 2))
        _, h, c = n.LSTM(3, return_state=True)(a)
        x = n.LSTM(3, return_sequences=True)(b, initial_state=[h, c])
        return keras.Model([a, b], n.TimeDistributed(n.Dense(2))(x))

    def grouped() -> Any:
        a = keras.Input((4, 6))
        x = n.RMSNormalization()(n.GroupQueryAttention(2, 4, 2)(a, a))
        x = n.MultiHeadAttention(2, 3, value_dim=2, output_shape=5, use_bias=False)(x, a, use_causal_mask=True)
        return keras.Model(a, n.EinsumDense("abc,cd->abd", (None, 3), bias_axes="d")(x))

    def operations() -> Any:
        a = keras.Input((4, 6))
        x = keras.ops.concatenate([keras.ops.relu(a[:, :, :3]), keras.ops.square(a)], axis=-1)
        x = keras.ops.mean(keras.ops.transpose(n.Dense(3)(x), (0, 2, 1)), axis=1)
        return keras.Model({"a": a}, {"y": n.Dense(2)(keras.ops.expand_dims(x, 1))})

    def inner() -> Any:
        a = keras.Input((4,))
        block = keras.Model(a, n.Dense(3)(n.BatchNormalization()(n.Dense(5)(a))))
        b = keras.Input((4,))
        shared = n.Dense(4)
        return keras.Model(b, n.Dense(2)(block(shared(shared(b)))))

    def compiled() -> Any:
        model = chain((4,), n.Dense(3, kernel_regularizer=keras.regularizers.L1L2(0.1, 0.1)), n.ELU(),
                      n.Dense(2, kernel_constraint=keras.constraints.MaxNorm(2), kernel_initializer="he_normal"))
        schedule = keras.optimizers.schedules.ExponentialDecay(0.1, 10, 0.9)
        model.compile(keras.optimizers.RMSprop(schedule, momentum=0.5), keras.losses.BinaryCrossentropy(),
                      metrics=["accuracy", keras.metrics.AUC(), keras.metrics.Precision()])
        model.optimizer.build(model.trainable_variables)
        return model

    return {
        "audio": lambda: chain((16, 2), n.ZeroPadding1D(1), n.Conv1D(4, 3, padding="causal", dilation_rate=2),
                               n.SeparableConv1D(3, 2), n.MaxPooling1D(), n.DepthwiseConv1D(2), n.UpSampling1D(),
                               n.Cropping1D(), n.Conv1DTranspose(2, 2, 2), n.SpatialDropout1D(0.1),
                               n.AveragePooling1D(2), n.Flatten(), n.Dense(2)),
        "mobile": lambda: chain((9, 9, 3), n.Rescaling(0.5), n.ZeroPadding2D(), n.DepthwiseConv2D(3, depth_multiplier=2),
                                n.GroupNormalization(2), n.PReLU(shared_axes=[1, 2]), n.SeparableConv2D(4, 3, 2),
                                n.LeakyReLU(), n.Cropping2D(((1, 0), (0, 1))), n.Conv2D(4, 1, groups=2),
                                n.GlobalAveragePooling2D(), n.Dense(2)),
        "volume": lambda: chain((4, 4, 4, 1), n.Conv3D(2, 2), n.UpSampling3D(), n.MaxPooling3D(), n.ZeroPadding3D(),
                                n.Conv3DTranspose(2, 2), n.Cropping3D(), n.ConvLSTM2D(2, 2), n.Permute((3, 1, 2)),
                                n.Reshape((2, -1)), n.Dense(2)),
        "text": lambda: chain((6,), n.Embedding(9, 4, mask_zero=True), n.GRU(3, return_sequences=True),
                              n.SimpleRNN(3), n.RepeatVector(2), n.RNN([n.GRUCell(2), n.LSTMCell(3)]),
                              n.GaussianNoise(0.1), n.UnitNormalization(), n.Activation("tanh"), dtype="int32"),
        "augmented": lambda: chain((8, 8, 3), n.Resizing(6, 6), n.RandomFlip(), n.RandomRotation(0.1), n.RandomZoom(0.1),
                                   n.RandomContrast(0.1), n.CenterCrop(4, 4), n.Normalization(mean=0.5, variance=2.0),
                                   n.SpectralNormalization(n.Conv2D(2, 2)), n.Flatten(), n.Dense(2)),
        "towers": two_towers, "states": encoder_decoder, "grouped": grouped, "operations": operations,
        "inner": inner, "compiled": compiled,
    }  # fmt: skip


def held_out(keras: Any) -> Makers:
    n = keras.layers

    def u_net() -> Any:
        a = keras.Input((8, 8, 1))
        skip = n.Conv2D(2, 3, padding="same", activation="elu")(a)
        x = n.SeparableConv2D(3, 3, padding="same")(n.SpatialDropout2D(0.1)(n.AveragePooling2D(2)(skip)))
        x = n.Concatenate()([n.Conv2DTranspose(2, 2, 2)(x), skip])
        return keras.Model(a, n.Conv2D(1, 1, activation="sigmoid")(x))

    def excitation() -> Any:
        a = keras.Input((6, 6, 2))
        x = n.Activation("swish")(n.BatchNormalization(center=False)(n.Conv2D(4, 3, 2, use_bias=False)(a)))
        gate = n.Reshape((1, 1, 4))(n.Dense(4, "sigmoid")(n.GlobalMaxPooling2D()(x)))
        return keras.Model(a, n.Dense(2)(n.Flatten()(n.Multiply()([x, gate]))))

    def recommender() -> Any:
        user, item = keras.Input((1,), dtype="int32"), keras.Input((1,), dtype="int32")
        vectors = [n.Flatten()(n.Embedding(7, 3, embeddings_regularizer="l2")(ids)) for ids in (user, item)]
        model = keras.Model([user, item], n.Dense(1)(n.Dot(1, normalize=True)(vectors)))
        model.compile(keras.optimizers.AdamW(), keras.losses.Huber(), metrics=[keras.metrics.MeanAbsoluteError()])
        model.optimizer.build(model.trainable_variables)
        return model

    def forecaster() -> Any:
        return keras.Sequential([keras.Input((8, 3)), n.Masking(), n.Conv1D(4, 2), n.PReLU(),
                                 n.Bidirectional(n.GRU(2, return_sequences=True), merge_mode="sum"),
                                 n.LayerNormalization(), n.GlobalAveragePooling1D(), n.GaussianDropout(0.2), n.Dense(1)])

    def video() -> Any:
        return keras.Sequential([keras.Input((3, 6, 6, 1)), n.TimeDistributed(n.Conv2D(2, 3)), n.AveragePooling3D((1, 2, 2)),
                                 n.TimeDistributed(n.Flatten()), n.SimpleRNN(3), n.AlphaDropout(0.1),
                                 n.Dense(2, "selu", kernel_initializer="lecun_normal")])

    def transformer() -> Any:
        a = keras.Input((5,), dtype="int32")
        x = n.Embedding(9, 4)(a)
        x = n.LayerNormalization()(n.Add()([x, n.MultiHeadAttention(2, 2, dropout=0.1)(x, x, x)]))
        feed_forward = keras.Sequential([n.Dense(6, "gelu"), n.Dense(4)])
        return keras.Model(a, n.Softmax()(n.Dense(3)(n.Add()([x, feed_forward(x)]))))

    return {make.__name__: make for make in (u_net, excitation, recommender, forecaster, video, transformer)}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("out", type=Path)
    parser.add_argument("set", choices=["tuning", "held-out"])
    parser.add_argument("--module", default="keras")
    args = parser.parse_args()
    warnings.simplefilter("ignore")
    keras = importlib.import_module(args.module)
    args.out.mkdir(parents=True, exist_ok=True)
    for name, make in (tuning if args.set == "tuning" else held_out)(keras).items():
        try:
            model = make()
        except AttributeError as error:
            print(f"{name}: left out, as this release lacks a part of it: {error}")
            continue
        for ending in ("keras", "h5"):
            model.save(args.out / f"{name}.{ending}")


if __name__ == "__main__":
    main()
