"""`modellint.keras.Callback` in real training runs. tests/README.md says how to run this; it needs TensorFlow."""

import logging
import os

import keras
import numpy as np
import tensorflow as tf
from keras.callbacks import BackupAndRestore, CSVLogger, LambdaCallback, ModelCheckpoint, TensorBoard
from support import PackageTest

import modellint
from modellint.keras import Callback

EPOCHS = 4
BATCHES = 3


def checked(callback):
    return [(model.path, report.ok) for report in callback.reports for model in report.models]


class Training(PackageTest):
    def setUp(self):
        super().setUp()
        keras.utils.set_random_seed(1)
        self.model = keras.Sequential([keras.Input((2,)), keras.layers.Dense(3), keras.layers.Dense(1)])
        self.model.compile(optimizer="adam", loss=keras.losses.MeanSquaredError())

    def fit(self, *callbacks, diverge_in=None):
        """Gives the number of epochs that ran."""

        def diverge(epoch, logs):
            if epoch + 1 == diverge_in:
                self.model.optimizer.learning_rate.assign(np.nan)

        callbacks = [LambdaCallback(on_epoch_begin=diverge), *callbacks]
        x, y = np.ones((BATCHES, 2)), np.ones(BATCHES)
        return len(self.model.fit(x, y, batch_size=1, epochs=EPOCHS, verbose=0, callbacks=callbacks).epoch)

    def test_each_checkpoint_of_a_healthy_run(self):
        path = "run/{epoch:02d}.keras"
        lint = Callback(path, stop_on_nan=True)
        with self.assertLogs("modellint", logging.INFO) as logs:
            self.assertEqual(self.fit(ModelCheckpoint(path), lint), EPOCHS)
        self.assertEqual(logs.output, ["INFO:modellint:No problems in 1 model."] * EPOCHS)
        self.assertEqual(checked(lint), [(f"run/0{n}.keras", True) for n in (1, 2, 3, 4)])
        self.assertFalse(lint.stopped)

    def test_stops_at_the_first_nan(self):
        for path in ["last.keras", "last.h5", "last.weights.h5"]:
            with self.subTest(path), self.assertLogs("modellint", logging.WARNING) as logs:
                self.setUp()
                lint = Callback(path, stop_on_nan=True)
                save = ModelCheckpoint(path, save_weights_only="weights" in path)
                self.assertEqual(self.fit(save, lint, diverge_in=2), 2)
                self.assertEqual((checked(lint), lint.stopped), ([(path, True), (path, False)], True))
                self.assertIn("[weights/nan]", logs.output[-2])

    def test_goes_on_unless_asked_to_stop(self):
        lint = Callback("last.keras")
        with self.assertLogs("modellint", logging.WARNING):
            self.assertEqual(self.fit(ModelCheckpoint("last.keras"), lint, diverge_in=3), EPOCHS)
        self.assertEqual([report.ok for report in lint.reports], [True, True, False, False])

    def test_another_error_does_not_stop_it(self):
        lint = Callback("last.keras", stop_on_nan=True, keras="2.15")
        with self.assertLogs("modellint", logging.WARNING):
            self.assertEqual(self.fit(ModelCheckpoint("last.keras"), lint), EPOCHS)
        self.assertEqual([report.ok for report in lint.reports], [False] * EPOCHS)

    def test_checkpoints_within_an_epoch(self):
        lint = Callback("last.keras", stop_on_nan=True)
        with self.assertLogs("modellint", logging.WARNING):
            self.fit(ModelCheckpoint("last.keras", save_freq=1), lint, diverge_in=2)
        self.assertEqual([report.ok for report in lint.reports], [True] * BATCHES + [False])
        self.assertEqual(int(self.model.optimizer.iterations), BATCHES + 1)

    def test_listed_before_the_callback_that_saves(self):
        lint = Callback("last.keras")
        self.fit(lint, ModelCheckpoint("last.keras"))
        self.assertEqual(checked(lint), [("last.keras", True)] * EPOCHS)

    def test_a_folder_with_logs_and_an_older_run(self):
        self.copy_example("faulty/diverged", "run/older")
        lint = Callback(self.folder / "run", stop_on_nan=True)
        others = [CSVLogger("run/log.csv"), TensorBoard("run/board"), BackupAndRestore("run/backup")]
        self.assertEqual(self.fit(*others, ModelCheckpoint("run/last.keras"), lint), EPOCHS)
        self.assertEqual([report.diagnostics for report in lint.reports], [[]] * EPOCHS)
        self.assertEqual(sum(path.endswith("last.keras") for path, _ in checked(lint)), EPOCHS)

    def test_checkpoints_of_tensorflow(self):
        manager = tf.train.CheckpointManager(tf.train.Checkpoint(model=self.model), "run", max_to_keep=1)
        lint = Callback("run", stop_on_nan=True)
        with self.assertLogs("modellint", logging.WARNING):
            self.assertEqual(self.fit(LambdaCallback(on_epoch_end=lambda *_: manager.save()), lint, diverge_in=3), 3)
        self.assertEqual([report.ok for report in lint.reports], [True, True, False])

    def test_says_when_it_checked_nothing(self):
        with self.assertLogs("modellint", logging.WARNING) as logs:
            self.fit(ModelCheckpoint("run/last.keras"), Callback("rnu"))
        self.assertRegex(logs.output[0], "checked nothing.* rnu$")

    def test_a_check_that_cannot_be_made_spares_the_run(self):
        self.write("lint.yaml", "version: 1\n")
        lint = Callback("last.keras", config="lint.yaml")
        os.remove("lint.yaml")
        with self.assertLogs("modellint", logging.ERROR) as logs:
            self.assertEqual(self.fit(ModelCheckpoint("last.keras"), lint), EPOCHS)
        self.assertRegex(logs.output[0], "could not check last.keras: .*lint.yaml")

    def test_bad_arguments_raise_before_the_run(self):
        for options in [{"keras": "9"}, {"config": "missing.yaml"}, {"select": "wieghts"}]:
            with self.subTest(options):
                self.assertRaises(modellint.UsageError, Callback, "run", **options)
        self.assertRaises(TypeError, Callback, "run", stop_on_NaN=True)
        self.assertRaises(ValueError, Callback, "run", stop_on_nan=True, no_weights=True)
        self.assertRaises(ValueError, Callback, "gs://bucket/run")
