import contextlib
import io
import os
import runpy
import struct
from unittest import mock

import numpy as np
import oribi
from oribi import datasets, layers
from support import ROOT, Case


def grey_bmp(value):
    """One pixel."""
    return b"BM" + struct.pack("<IIIIiiHH24x3Bx", 58, 0, 54, 40, 1, 1, 1, 24, value, value, value)


class Data(Case):
    def setUp(self):
        super().setUp()
        here = {"ORIBI_DATA": str(self.folder), "XDG_CACHE_HOME": str(self.folder)}
        environment = mock.patch.dict(os.environ, here, ORIBI_DATA_MIRROR=self.folder.as_uri())
        environment.start()
        self.addCleanup(environment.stop)

    def write(self, files):
        for name, content in files.items():
            (self.folder / name).parent.mkdir(exist_ok=True)
            (self.folder / name).write_bytes(content)

    def test_mnist_and_its_example(self):
        x, y = np.random.default_rng(0).integers(0, 256, (3, 28, 28), np.uint8), bytes([7, 0, 9])
        for part in "train", "t10k":
            self.write({f"mnist/{part}-images-idx3-ubyte": struct.pack(">4I", 2051, 3, 28, 28) + x.tobytes()})
            self.write({f"mnist/{part}-labels-idx1-ubyte": struct.pack(">2I", 2049, 3) + y})
        train, test = datasets.mnist(self.folder, test_limit=2)
        np.testing.assert_equal([*train, *test], [x, list(y), x[:2], list(y[:2])])
        self.assertEqual((train[0].dtype, train.class_names[9]), (np.uint8, "9"))
        with contextlib.redirect_stdout(io.StringIO()):
            model = runpy.run_path(str(ROOT / "examples/mnist_cnn.py"))["model"]
        self.assertEqual(model.history.history["val_accuracy"][-1], 1)

    def test_a_data_set_that_cannot_be_had(self):
        with self.assertRaisesRegex(oribi.UnavailableError, "cifar"):
            datasets.cifar10(verbose=False)

    def test_pictures_train_a_model_from_their_folders(self):
        self.write({"dark/1.bmp": grey_bmp(0), "dark/2.bmp": grey_bmp(9), "light/1.bmp": grey_bmp(250)})
        pictures = datasets.image_folder(self.folder, image_size=(1, 2), color_mode="grayscale")
        x, y = pictures.arrays()
        self.assertEqual((len(pictures), x.shape), (3, (3, 1, 2, 1)))
        self.assertEqual(pictures[y == 1].arrays()[0].ravel().tolist(), [250, 250])
        self.assertEqual(datasets.load_image(f"{self.folder}/dark/2.bmp", image_size=1).tolist(), [[[9, 9, 9]]])
        model = oribi.Sequential([layers.Rescaling(1 / 128, -1), layers.Flatten(), layers.Dense(2, "softmax")])
        model.compile(oribi.optimizers.SGD(1), "sparse_categorical_crossentropy")
        model.fit(pictures, epochs=9, verbose=0, validation_data=pictures[:1])
        self.assertEqual(model.class_names, ["dark", "light"])
        self.assertEqual(model.predict(pictures[::-1]).argmax(1).tolist(), y[::-1].tolist())

    def test_texts_and_tables_are_read(self):
        self.write({"t.csv": "kind;note;size\nb;né;1,5\na;;2\n".encode(), "a/1.txt": b"one", "b/1.txt": b"two"})
        table = datasets.csv(self.folder / "t.csv", label="kind", text=["note"], numbers=["size"], delimiter=";")
        np.testing.assert_equal(tuple(table.arrays()), ([["né", ""], [[1.5], [2]]], [1, 0]))
        texts = datasets.text_folder(self.folder, class_names=["b", "a"]).arrays()
        self.assertEqual(dict(zip(*texts, strict=True)), {"two": 0, "one": 1})

    def test_another_encoding_is_refused_until_it_is_named(self):
        self.write({"t.csv": "text\n很好看\n".encode("gbk"), "a/1.md": "テスト".encode("shift_jis")})
        with self.assertRaisesRegex(oribi.Error, "set encoding"):
            datasets.csv(self.folder / "t.csv")
        self.assertEqual(len(datasets.csv(self.folder / "t.csv", encoding="gbk")), 1)
        self.assertEqual(list(datasets.text_folder(self.folder, encoding="shift_jis").arrays()[0]), ["テスト"])

    def test_a_reloaded_model_classifies_raw_strings(self):
        texts = ["Très bon!", "bon film", "mauvais film", "très mauvais"]
        words = layers.TextVectorization(output_mode="multi_hot")
        words.adapt(texts)
        model = oribi.Sequential([words, layers.Dense(1, "sigmoid")])
        model.compile(oribi.optimizers.SGD(1), "binary_crossentropy")
        model.fit(np.array(texts), [True, True, False, False], epochs=30, verbose=0)
        model.save(self.folder / "texts.safetensors")
        loaded = oribi.load_model(self.folder / "texts.safetensors")
        self.assertEqual(set(loaded.layers[0].get_vocabulary()), {"[UNK]", "très", "bon", "film", "mauvais"})
        self.assertEqual((loaded.predict(["BON", b"mauvais"]) > 0.5).tolist(), [[True], [False]])
        self.assertEqual((loaded.predict("bon").shape, loaded.predict([]).shape), ((1, 1), (0, 1)))
        with self.assertRaisesRegex(TypeError, "entry 1"):
            loaded.predict(["bon", float("nan")])
