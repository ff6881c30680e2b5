#!/usr/bin/env python3
"""Write the models in examples/keras with the Keras that runs this script. examples/README.md describes them."""

from pathlib import Path
from typing import Any

import keras
import numpy as np

EXAMPLES = Path(__file__).resolve().parents[2] / "examples" / "keras"


def trained(features: Any, loss: str) -> Any:
    layers = [keras.layers.Dense(8, "tanh", name="hidden"), keras.layers.Dense(1, "sigmoid", name="churn")]
    model = keras.Sequential([keras.Input((4,), name="customer"), *layers], name="churn_model")
    model.compile("sgd", loss)
    model.fit(features, features[:, 0] > 0.5, epochs=2, verbose=0)
    return model


def main() -> None:
    keras.utils.set_random_seed(0)
    EXAMPLES.mkdir(exist_ok=True)
    features = np.random.default_rng(0).random((64, 4), dtype=np.float32)
    trained(features, "binary_crossentropy").save(EXAMPLES / "churn.keras")
    trained(features, "mse").save(EXAMPLES / "short-loss.h5")
    features[7, 2] = np.nan
    trained(features, "binary_crossentropy").save(EXAMPLES / "diverged.keras")


if __name__ == "__main__":
    main()
