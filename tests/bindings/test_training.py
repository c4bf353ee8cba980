import contextlib
import io
import os
import signal
import sys
import threading

import numpy as np
import oribi
from oribi import callbacks, layers, losses, metrics, optimizers, regularizers, schedules
from support import Case, line, weight_of


class Fitting(Case):
    def test_callbacks_and_the_history(self):
        model = line(0.0, optimizers.SGD(0.25))
        seen = []
        history = model.fit(
            [[1]],
            [[1]],
            epochs=9,
            verbose=0,
            validation_data=([[1]], [[0.5]]),
            callbacks=[
                callbacks.EarlyStopping(patience=2, restore_best_weights=True),
                callbacks.CSVLogger(self.folder / "log.csv"),
                callbacks.ModelCheckpoint(self.folder / "{epoch}.safetensors", save_best_only=True),
                callbacks.ReduceLROnPlateau(factor=0.5, patience=1),
                callbacks.TerminateOnNaN(),
                callbacks.LambdaCallback(on_epoch_end=lambda epoch, logs: seen.append((epoch, logs["loss"]))),
            ],
        )
        self.close(history.history["val_loss"], [0, 0.25**2, 0.3125**2])
        self.assertEqual((history.epoch, history.learning_rate), ([0, 1, 2], [0.25, 0.25, 0.125]))
        self.assertEqual(seen, [(0, 1), (1, 0.25), (2, 0.0625)])
        self.assertEqual(weight_of(model), 0.5)
        self.assertEqual(sorted(path.name for path in self.folder.iterdir()), ["1.safetensors", "log.csv"])

    def test_a_callback_stops_training_or_raises(self):
        model = line()
        stop = callbacks.LambdaCallback(on_epoch_end=lambda epoch, _: setattr(model, "stop_training", epoch == 1))
        self.assertEqual(model.fit([[1]], [[0]], epochs=9, verbose=0, callbacks=[stop]).epoch, [0, 1])
        with self.assertRaises(ZeroDivisionError):
            model.fit(
                [[1]], [[0]], epochs=9, verbose=0, callbacks=[callbacks.LambdaCallback(on_epoch_end=lambda *_: 1 / 0)]
            )
        self.assertEqual(model.history.epoch, [0])

    def test_progress_goes_through_python(self):
        with contextlib.redirect_stdout(io.StringIO()) as printed:
            line().fit([[1]], [[0]], epochs=2)
            line().summary()
        self.assertRegex(printed.getvalue(), r"(?s)^Training on .*Epoch 2/2.* loss: 0.96.*Dense")

    def test_evaluate_weighs_samples_and_classes(self):
        x, y = [[1], [1], [4]], [0, 0, 1]
        self.assertAlmostEqual(line().evaluate(x, y, batch_size=2), 11 / 3, 5)
        self.close(line(metrics=["mae"]).evaluate(x, y, sample_weight=[3, 0, 0]), [1, 5 / 3])
        self.close(line().fit(x, y, verbose=0, class_weight={1: 2}).history["loss"], [20 / 3])
        model = line(loss=losses.Huber(2), metrics=[metrics.BinaryAccuracy("right", threshold=2)])
        self.assertEqual(model.evaluate(x[1:], y[1:], return_dict=True), {"loss": (0.5 + 4) / 2, "right": 1})

    def test_optimizers_have_the_librarys_defaults(self):
        for name in ["Adadelta", "Adagrad", "Adam", "AdamW", "RMSprop", "SGD"]:
            ours, plain = line(optimizer=getattr(optimizers, name)()), line(optimizer=name)
            for model in ours, plain:
                model.fit([[1], [0.001]], [[0], [0]], 1, 3, verbose=0, shuffle=False)
            self.assertEqual(weight_of(ours), weight_of(plain), name)

    def test_schedules_and_regularizers(self):
        for schedule, after_two_steps in [
            (schedules.CosineDecay(0.1, 4), 0.05),
            (schedules.CosineDecayRestarts(0.1, 4), 0.05),
            (schedules.ExponentialDecay(0.1, 1, 0.5), 0.025),
            (schedules.InverseTimeDecay(0.1, 1, 0.5), 0.05),
            (schedules.PiecewiseConstantDecay([1], [0.1, 0.2]), 0.2),
            (schedules.PolynomialDecay(0.1, 4), 0.05005),
        ]:
            history = line(optimizer=optimizers.SGD(schedule)).fit([[1]], [[0]], epochs=2, verbose=0)
            self.close(history.learning_rate[-1], after_two_steps)
        dense = layers.Dense(2, kernel_initializer="ones", kernel_regularizer=regularizers.L1L2(1, 10))
        model = oribi.Sequential([dense])
        model.compile(loss=losses.SparseCategoricalCrossentropy(from_logits=True))
        self.close(model.evaluate([[1]], [0]), np.log(2) + 22)


class Signals(Case):
    """Real signals end work that would take hours."""

    def setUp(self):
        super().setUp()
        # Python leaves SIGINT ignored in a background job.
        self.addCleanup(signal.signal, signal.SIGINT, signal.signal(signal.SIGINT, signal.default_int_handler))

    def send_soon(self, number=signal.SIGINT, seconds=0.3):
        threading.Timer(seconds, os.kill, (os.getpid(), number)).start()

    def test_fit_resumes_exactly(self):
        def new_model():
            oribi.set_random_seed(1)
            model = oribi.Sequential([layers.Dense(8, "tanh"), layers.Dropout(0.5), layers.Dense(1)])
            model.compile("adam", "mse")
            return model

        x = np.random.default_rng(0).random((2000, 4))
        data = {"x": x, "y": x.sum(1), "batch_size": 2, "verbose": 0}
        stopped = new_model()
        with self.assertRaises(KeyboardInterrupt):
            send = callbacks.LambdaCallback(on_epoch_end=lambda epoch, _: epoch or self.send_soon(seconds=0.01))
            stopped.fit(**data, epochs=10**9, callbacks=[send])
        self.assertTrue(stopped.history.interrupted)
        self.assertIs(signal.getsignal(signal.SIGINT), signal.default_int_handler)
        epochs = len(stopped.history.epoch) + 2
        self.assertEqual(stopped.fit(**data, epochs=epochs, resume=True).epoch, [epochs - 2, epochs - 1])
        whole = new_model()
        whole.fit(**data, epochs=epochs)
        np.testing.assert_equal(stopped.get_weights(), whole.get_weights())

    def test_predict_and_evaluate_end_too_and_by_any_handler(self):
        wide = [layers.Conv1D(256, 9, padding="same") for _ in range(4)]
        model = oribi.Sequential([oribi.Input((1, 1)), layers.UpSampling1D(512), *wide, layers.GlobalMaxPooling1D()])
        model.add(layers.Dense(1))
        model.compile(loss="mse")
        x = np.ones((10**7, 1), np.uint8)
        self.addCleanup(signal.signal, signal.SIGTERM, signal.signal(signal.SIGTERM, lambda *_: sys.exit(7)))
        for number, raised, work in [
            (signal.SIGINT, KeyboardInterrupt, lambda: model.predict(x, 1)),
            (signal.SIGINT, KeyboardInterrupt, lambda: model.evaluate(x, x, 1)),
            (signal.SIGTERM, SystemExit, lambda: model.fit(x, x, 1, verbose=0, shuffle=False)),
        ]:
            with self.assertRaises(raised):
                self.send_soon(number)
                work()
        self.assertEqual(model.predict(x[:2], 1).shape, (2, 1))
