"""Whole programs, whose end is what is tested."""

import os
import subprocess
import sys
import unittest

DAEMON = """
import os, sys, threading, time
import numpy as np, oribi
model = oribi.Sequential([oribi.layers.Dense(8, input_shape=(4,)), oribi.layers.Dense(1)])
model.compile(optimizer="sgd", loss="mse")
x = np.zeros((64, 4), np.float32)
def callback(function):
    return [oribi.callbacks.LambdaCallback(on_epoch_end=lambda *_: function())]
def work():
    while True:
        {}
threading.Thread(target=work, daemon=True).start()
time.sleep(0.05)
"""
WORK = [
    "model.fit(x, x[:, :1], epochs=10**6, verbose=0)",
    "model.fit(np.tile(x, (500, 1)), np.zeros(32000), batch_size=1, epochs=10**6, verbose=0)",
    "model.fit(x, x[:, :1], epochs=10**6, verbose=0, callbacks=callback(lambda: time.sleep(0.002)))",
    "model.fit(x, x[:, :1], verbose=0, callbacks=callback(threading.Event().wait))",
    "model.predict(x[: np.random.randint(1, 64)], batch_size=4)",
]


def run(program, **variables):
    command = [sys.executable, "-c", program]
    done = subprocess.run(command, env=os.environ | variables, capture_output=True, text=True, timeout=60, check=False)
    return done.returncode, done.stdout, done.stderr


class Programs(unittest.TestCase):
    def test_python_exits_quietly_while_a_daemon_thread_works(self):
        for work in WORK:
            with self.subTest(work):
                self.assertEqual(run(DAEMON.format(work)), (0, "", ""))

    def test_a_forked_child_does_not_wait_for_its_parents_threads(self):
        child = (
            "start = time.monotonic()\nif os.fork() == 0: sys.exit()\nos.wait()\nprint(time.monotonic() - start < 9)"
        )
        self.assertEqual(run(DAEMON.format(WORK[1]) + child)[:2], (0, "True\n"))

    def test_an_app_shuts_out_its_users_settings(self):
        program = "import oribi; oribi.ignore_user_settings(); print(oribi.settings()['floatx'])"
        self.assertEqual(run(program, ORIBI_FLAGS="floatX=float64,devise=cpu"), (0, "float32\n", ""))
