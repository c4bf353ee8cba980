"""What the Python package's tests share. Expected values are worked by hand, or come from NumPy or real Keras."""

import os
import tempfile
import unittest
from pathlib import Path

import numpy as np
import oribi
from oribi import layers

ROOT = Path(__file__).resolve().parents[2]

oribi.configure(device=os.environ.get("ORIBI_TEST_DEVICE", "cpu"), deterministic=True)


class Case(unittest.TestCase):
    def setUp(self):
        oribi.set_random_seed(0)
        folder = tempfile.TemporaryDirectory(suffix="-é")
        self.addCleanup(folder.cleanup)
        self.folder = Path(folder.name)

    def close(self, actual, expected):
        self.assertEqual(np.shape(actual), np.shape(expected))
        np.testing.assert_allclose(actual, expected, rtol=1e-5, atol=1e-6)


def line(weight=1.0, optimizer="sgd", loss="mse", **options):
    """y = weight * x."""
    model = oribi.Sequential([oribi.Input((1,)), layers.Dense(1, use_bias=False)])
    model.set_weights([[[weight]]])
    model.compile(optimizer, loss, **options)
    return model


def weight_of(model):
    return model.get_weights()[0].item()
