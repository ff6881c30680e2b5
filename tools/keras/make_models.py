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


def common(keras: Any) -> Makers:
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
        model = chain(
            (4,),
            n.Dense(3, kernel_regularizer=keras.regularizers.L1L2(0.1, 0.1)),
            n.ELU(),
            n.Dense(2, kernel_constraint=keras.constraints.MaxNorm(2), kernel_initializer="he_normal"),
        )
        schedule = keras.optimizers.schedules.ExponentialDecay(0.1, 10, 0.9)
        model.compile(
            keras.optimizers.RMSprop(schedule, momentum=0.5),
            keras.losses.BinaryCrossentropy(),
            metrics=["accuracy", keras.metrics.AUC(), keras.metrics.Precision()],
        )
        model.optimizer.build(model.trainable_variables)
        return model

    return {
        "audio": lambda: chain((16, 2), n.ZeroPadding1D(1), n.Conv1D(4, 3, padding="causal", dilation_rate=2),
                               n.SeparableConv1D(3, 2), n.MaxPooling1D(), n.DepthwiseConv1D(2), n.UpSampling1D(),
                               n.Cropping1D(), n.Conv1DTranspose(2, 2, 2), n.SpatialDropout1D(0.1),
                               n.AveragePooling1D(2), n.Flatten(), n.Dense(2)),
        "mobile": lambda: chain((9, 9, 3), n.Rescaling(0.5), n.ZeroPadding2D(),
                                n.DepthwiseConv2D(3, depth_multiplier=2),
                                n.GroupNormalization(2), n.PReLU(shared_axes=[1, 2]), n.SeparableConv2D(4, 3, 2),
                                n.LeakyReLU(), n.Cropping2D(((1, 0), (0, 1))), n.Conv2D(4, 1, groups=2),
                                n.GlobalAveragePooling2D(), n.Dense(2)),
        "volume": lambda: chain((4, 4, 4, 1), n.Conv3D(2, 2), n.UpSampling3D(), n.MaxPooling3D(), n.ZeroPadding3D(),
                                n.Conv3DTranspose(2, 2), n.Cropping3D(), n.ConvLSTM2D(2, 2), n.Permute((3, 1, 2)),
                                n.Reshape((2, -1)), n.Dense(2)),
        "text": lambda: chain((6,), n.Embedding(9, 4, mask_zero=True), n.GRU(3, return_sequences=True),
                              n.SimpleRNN(3), n.RepeatVector(2), n.RNN([n.GRUCell(2), n.LSTMCell(3)]),
                              n.GaussianNoise(0.1), n.UnitNormalization(), n.Activation("tanh"), dtype="int32"),
        "augmented": lambda: chain((8, 8, 3), n.Resizing(6, 6), n.RandomFlip(), n.RandomRotation(0.1),
                                   n.RandomZoom(0.1),
                                   n.RandomContrast(0.1), n.CenterCrop(4, 4), n.Normalization(mean=0.5, variance=2.0),
                                   n.SpectralNormalization(n.Conv2D(2, 2)), n.Flatten(), n.Dense(2)),
        "towers": two_towers, "states": encoder_decoder, "grouped": grouped, "operations": operations,
        "inner": inner, "compiled": compiled,
    }  # fmt: skip


def applications(keras: Any) -> Makers:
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
        return keras.Sequential(
            [
                keras.Input((8, 3)),
                n.Masking(),
                n.Conv1D(4, 2),
                n.PReLU(),
                n.Bidirectional(n.GRU(2, return_sequences=True), merge_mode="sum"),
                n.LayerNormalization(),
                n.GlobalAveragePooling1D(),
                n.GaussianDropout(0.2),
                n.Dense(1),
            ]
        )

    def video() -> Any:
        return keras.Sequential(
            [
                keras.Input((3, 6, 6, 1)),
                n.TimeDistributed(n.Conv2D(2, 3)),
                n.AveragePooling3D((1, 2, 2)),
                n.TimeDistributed(n.Flatten()),
                n.SimpleRNN(3),
                n.AlphaDropout(0.1),
                n.Dense(2, "selu", kernel_initializer="lecun_normal"),
            ]
        )

    def transformer() -> Any:
        a = keras.Input((5,), dtype="int32")
        x = n.Embedding(9, 4)(a)
        x = n.LayerNormalization()(n.Add()([x, n.MultiHeadAttention(2, 2, dropout=0.1)(x, x, x)]))
        feed_forward = keras.Sequential([n.Dense(6, "gelu"), n.Dense(4)])
        return keras.Model(a, n.Softmax()(n.Dense(3)(n.Add()([x, feed_forward(x)]))))

    return {make.__name__: make for make in (u_net, excitation, recommender, forecaster, video, transformer)}


def rare(keras: Any) -> Makers:
    n = keras.layers

    def chain(shape: tuple[int | None, ...], *layers: Any, dtype: str = "float32") -> Any:
        return keras.Sequential([keras.Input(shape, dtype=dtype), *layers])

    def trained(model: Any, optimizer: Any, loss: Any, **options: Any) -> Any:
        model.compile(optimizer, loss, **options)
        model.optimizer.build(model.trainable_variables)
        return model

    def words() -> Any:
        vectorize = n.TextVectorization(max_tokens=9, output_sequence_length=4)
        vectorize.adapt(["a b c", "c d e"])
        return chain((1,), vectorize, n.Embedding(9, 2), n.GlobalMaxPooling1D(), n.Dense(1), dtype="string")

    def table() -> Any:
        size, ids, city = keras.Input((2,)), keras.Input((1,), dtype="int64"), keras.Input((1,), dtype="string")
        normalize = n.Normalization()
        normalize.adapt(
            keras.backend.constant([[1.0, 2.0], [3.0, 5.0]])
            if hasattr(keras.backend, "constant")
            else keras.ops.array([[1.0, 2.0], [3.0, 5.0]])
        )
        columns = [
            normalize(size),
            n.IntegerLookup(vocabulary=[1, 2, 3], output_mode="multi_hot")(ids),
            n.StringLookup(vocabulary=["a", "b"], output_mode="one_hot")(city),
            n.CategoryEncoding(4)(n.Hashing(4)(city)),
            n.CategoryEncoding(3, "count")(n.Discretization([0.2, 0.6])(size)),
        ]
        return keras.Model([size, ids, city], n.Dense(1)(n.Concatenate()(columns)))

    def tuned() -> Any:
        a = keras.Input((6, 6, 1))
        base = keras.Model(a, n.Conv2D(2, 2)(n.BatchNormalization()(n.Conv2D(3, 2)(a))))
        base.layers[1].trainable = False
        model = chain((6, 6, 1), base, n.GlobalMaxPooling2D(keepdims=True), n.Flatten(), n.Dense(2, "softmax"))
        return trained(model, keras.optimizers.SGD(momentum=0.9), "categorical_crossentropy", metrics=["accuracy"])

    def heads() -> Any:
        a = keras.Input((5, 2), name="x")
        x, forward, backward = n.Bidirectional(n.GRU(2, return_state=True, reset_after=False))(a)
        outputs = {"p": n.Dense(1, name="p")(x), "q": n.Dense(2, name="q")(n.Subtract()([forward, backward]))}
        return trained(
            keras.Model(a, outputs),
            keras.optimizers.Nadam(clipnorm=1.0),
            {"p": keras.losses.MeanSquaredError(), "q": "categorical_crossentropy"},
            loss_weights={"p": 1.0, "q": 0.5},
            metrics={"q": [keras.metrics.TopKCategoricalAccuracy(1)]},
        )

    def algebra() -> Any:
        ops, a = keras.ops, keras.Input((4, 6))
        left, right = ops.split(n.Dense(6)(a), 2, axis=-1)
        x = ops.softmax(ops.matmul(left, ops.swapaxes(right, 1, 2)) / 2.0)
        x = ops.stack([x, ops.tanh(x) + 1], axis=1)[:, 0, 1:]
        x = ops.pad(ops.tile(x, (1, 2, 1)), ((0, 0), (1, 0), (0, 0)))
        return keras.Model(a, n.Dense(2)(ops.sum(ops.reshape(x, (-1, 2, 14)), axis=1)))

    initializers, constraints = keras.initializers, keras.constraints
    return {
        "words": words, "table": table, "tuned": tuned, "heads": heads, "algebra": algebra,
        "jitter": lambda: chain((8, 8, 3), n.RandomCrop(6, 6), n.RandomTranslation(0.1, 0.1), n.RandomBrightness(0.1),
                                n.Conv2DTranspose(2, 3, 2, "same"), n.UpSampling2D(interpolation="bilinear"),
                                n.MaxPooling2D(3, 2, "same"), n.ReLU(6.0), n.Flatten(), n.Dense(1)),
        "colours": lambda: chain((8, 8, 3), n.RandomHue(0.1), n.RandomGrayscale(0.1), n.RandomShear(0.1, 0.1),
                                 n.AutoContrast(), n.AdaptiveAveragePooling2D(2), n.Identity(),
                                 n.Flatten(), n.Dense(1)),
        "waves": lambda: chain((4, 6, 2), n.ConvLSTM1D(2, 3, return_sequences=True),
                               n.TimeDistributed(n.GlobalAveragePooling1D()),
                               n.Bidirectional(n.LSTM(2, return_sequences=True, dropout=0.1), merge_mode="ave"),
                               n.RNN(n.SimpleRNNCell(2)), n.ActivityRegularization(0.1), n.Dense(1)),
        "options": lambda: trained(chain((3,),
            n.Dense(3, kernel_initializer=initializers.VarianceScaling(), bias_initializer=initializers.Constant(0.1),
                    kernel_constraint=constraints.MinMaxNorm(), activity_regularizer="l1"),
            n.Dense(3, kernel_initializer=initializers.TruncatedNormal(), bias_constraint=constraints.NonNeg(),
                    kernel_constraint=constraints.UnitNorm(), dtype="mixed_float16"),
            n.BatchNormalization(scale=False), n.Dense(2, kernel_initializer="orthogonal", use_bias=False)),
            keras.optimizers.Adam(keras.optimizers.schedules.CosineDecay(0.1, 9), amsgrad=True),
            keras.losses.SparseCategoricalCrossentropy(from_logits=True),
            metrics=[keras.metrics.SparseCategoricalAccuracy()]),
    }  # fmt: skip


def held_out(keras: Any) -> Makers:
    n = keras.layers

    def chain(shape: tuple[int | None, ...], *layers: Any, dtype: str = "float32") -> Any:
        return keras.Sequential([keras.Input(shape, dtype=dtype), *layers])

    def wavenet() -> Any:
        a = keras.Input((10, 2))
        x = n.Conv1D(3, 1)(a)
        gates = [n.Conv1D(3, 2, padding="causal", dilation_rate=2, activation=name)(x) for name in ("tanh", "sigmoid")]
        x = n.Add()([x, n.Multiply()(gates)])
        return keras.Model(a, n.Dense(2)(n.GlobalMaxPooling1D()(n.Cropping1D((2, 0))(x))))

    def siamese() -> Any:
        tower = chain((6, 6, 1), n.DepthwiseConv2D(2, depth_multiplier=3), n.ELU(), n.GlobalAveragePooling2D())
        a, b = keras.Input((6, 6, 1)), keras.Input((6, 6, 1))
        model = keras.Model([a, b], n.Dense(1, "sigmoid")(keras.ops.abs(tower(a) - tower(b))))
        model.compile(keras.optimizers.Adadelta(), "binary_crossentropy", metrics=[keras.metrics.Recall()])
        model.optimizer.build(model.trainable_variables)
        return model

    def translator() -> Any:
        source, target = keras.Input((5,), dtype="int32"), keras.Input((4,), dtype="int32")
        embed = n.Embedding(8, 3)
        memory, state = n.GRU(3, return_sequences=True, return_state=True)(embed(source))
        x = n.GRU(3, return_sequences=True)(embed(target), initial_state=state)
        x = n.Concatenate()([x, n.Attention(score_mode="concat")([x, memory])])
        return keras.Model([source, target], n.EinsumDense("abc,cd->abd", (4, 8), "softmax")(x))

    def patches() -> Any:
        a = keras.Input((8, 8, 3))
        x = n.Reshape((4, 6))(n.Conv2D(6, 4, 4)(n.RandomFlip("horizontal")(n.Rescaling(1 / 255)(a))))
        x = x + n.GroupQueryAttention(3, 2, 1)(n.RMSNormalization()(x), x)
        x = n.Permute((2, 1))(n.Dense(4, "gelu")(n.Permute((2, 1))(x)))
        return keras.Model(a, n.Dense(2)(x[:, 0]))

    def generator() -> Any:
        model = chain(
            (4,),
            n.Dense(16, use_bias=False),
            n.BatchNormalization(momentum=0.8),
            n.LeakyReLU(0.2),
            n.Reshape((2, 2, 4)),
            n.UpSampling2D(),
            n.SpectralNormalization(n.Conv2DTranspose(4, 3, 2)),
            n.GroupNormalization(-1),
            n.ZeroPadding2D((1, 0)),
            n.Conv2D(1, 3, activation="tanh"),
        )
        model.compile(keras.optimizers.Adamax(beta_1=0.5), keras.losses.MeanAbsoluteError())
        return model

    def scanner() -> Any:
        return chain(
            (6, 6, 6, 1),
            n.Conv3D(2, 3, padding="same"),
            n.SpatialDropout3D(0.1),
            n.MaxPooling3D(),
            n.TimeDistributed(n.SeparableConv2D(2, 2)),
            n.GlobalAveragePooling3D(),
            n.RepeatVector(3),
            n.Bidirectional(n.SimpleRNN(2)),
            n.Dense(2, kernel_regularizer="l2"),
        )

    return {make.__name__: make for make in (wavenet, siamese, translator, patches, generator, scanner)}


SETS = {"tuning": [common, applications, rare], "held-out": [held_out]}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("out", type=Path)
    parser.add_argument("set", choices=SETS)
    parser.add_argument("--module", default="keras")
    args = parser.parse_args()
    warnings.simplefilter("ignore")
    keras = importlib.import_module(args.module)
    args.out.mkdir(parents=True, exist_ok=True)
    for name, make in [item for part in SETS[args.set] for item in part(keras).items()]:
        try:
            model = make()
            for ending in ("keras", "h5"):
                model.save(args.out / f"{name}.{ending}")
        except (AttributeError, NotImplementedError, TypeError) as error:
            print(f"{name}: this release cannot make or save it: {error}")


if __name__ == "__main__":
    main()
