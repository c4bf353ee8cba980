import numpy as np
import oribi
import pandas as pd
from oribi import datasets, layers
from support import Case


class Frame:
    """What oribi needs of a data frame."""

    def __init__(self, **values):
        self.values, self.columns = values, list(values)

    def __getitem__(self, name):
        return self.values[name]

    def __array__(self, dtype=None, copy=None):
        return np.array(list(self.values.values())).T


def fixed(kernel, loss):
    model = oribi.Sequential([oribi.Input((len(kernel),)), layers.Dense(len(kernel[0]), use_bias=False)])
    model.set_weights([kernel])
    model.compile(oribi.optimizers.SGD(0.0), loss, metrics=[] if loss == "mse" else ["accuracy"])
    return model


class Signature(Case):
    def table(self, text, **options):
        (self.folder / "t.csv").write_text(text)
        return datasets.csv(self.folder / "t.csv", **options)

    def test_labels_go_by_name(self):
        model = fixed(np.eye(3), "sparse_categorical_crossentropy")
        train = self.table("p,q,r,kind\n1,0,0,a\n0,1,0,b\n0,0,1,c\n", label="kind")
        fewer = self.table("p,q,r,kind\n0,1,0,b\n0,0,1,c\n", label="kind")
        for validation in fewer, fewer.arrays():
            self.assertEqual(model.fit(train, validation_data=validation, verbose=0).history["val_accuracy"], [1])
        model.fit(fewer, verbose=0)
        self.assertEqual(model.class_names, ["a", "b", "c"])
        other = self.table("p,q,r,kind\n0,1,0,d\n", label="kind")
        with self.assertRaisesRegex(oribi.Error, "class d"):
            model.evaluate(other)
        model.signature = None
        model.fit(other, verbose=0)
        self.assertEqual(model.signature["class_names"], ["d"])

    def test_columns_go_by_name(self):
        model = fixed([[1], [10]], "mse")
        model.fit(Frame(rooms=[1, 3], area=[1, 2]), [11, 23], verbose=0)
        model.save(self.folder / "m.safetensors")
        outer = oribi.Sequential([oribi.load_model(self.folder / "m.safetensors")])
        self.assertEqual(outer.signature["inputs"][0]["columns"], ["rooms", "area"])
        messy = Frame(sold=np.array(["2020-01-01"], "M8[D]"), area=[2.0], note=[None], town=["x"], rooms=[1])
        for x in self.table("area,price,rooms\n2,,1\n"), Frame(area=[2], rooms=[1]), messy, [[1, 2]]:
            self.close(outer.predict(x), [[21]])
        self.assertEqual(model.evaluate(messy, [21]), 0)
        with self.assertRaisesRegex(oribi.Error, "rooms"):
            model.predict(Frame(area=[2], floors=[1]))
        with self.assertRaisesRegex(TypeError, "rooms"):
            model.predict(Frame(area=[2], rooms=[None]))

    def test_weights_bring_their_vocabulary(self):
        def counter(words):
            vectorizer = layers.TextVectorization(output_mode="count", vocabulary=words)
            return oribi.Sequential([vectorizer, layers.Dense(1, use_bias=False)])

        cats, dogs = counter(["cat", "dog"]), counter(["dog", "cat"])
        cats.set_weights([[[0], [1], [0]]])
        cats.save_weights(self.folder / "w.safetensors")
        dogs.load_weights(self.folder / "w.safetensors")
        self.close(dogs.predict(["cat cat", "dog"]), [[2], [0]])

    def test_labels_may_be_strings_or_a_data_sets_arrays(self):
        model, x = fixed(np.eye(3), "sparse_categorical_crossentropy"), np.eye(3)
        model.fit(x, ["a", "b", "c"], class_weight={"b": 2}, verbose=0)
        self.assertEqual(model.class_names, ["a", "b", "c"])
        self.assertEqual(model.evaluate(x[1:], ["b", "c"])[1], 1)
        x, y = self.table("p,q,r,kind\n0,1,0,b\n0,0,1,c\n", label="kind").arrays()
        self.assertEqual([model.evaluate(x, y)[1], model.evaluate(x[1:], y[1:])[1]], [1, 1])
        y += 1
        self.assertEqual(model.evaluate(x, y)[1], 1)
        with self.assertRaisesRegex(ValueError, "'d'"):
            model.fit(x, y, class_weight={"d": 2})
        with self.assertRaisesRegex(oribi.Error, "class 7"):
            model.fit(x, y, class_weight={7: 2})
        with self.assertRaisesRegex(oribi.Error, "named a"):
            model.class_names = ["a", "a", "b"]

    def test_numbers_as_text_train_no_regression(self):
        unbuilt = oribi.Sequential([layers.Dense(1)])
        unbuilt.compile("sgd", "mse")
        for model in fixed([[1]], "mse"), unbuilt:
            with self.assertRaisesRegex(ValueError, "3 different strings"):
                model.fit([[1], [2], [3]], ["1,5", "2,5", "3,5"])

    def test_pandas_labels_that_are_numbers(self):
        model, x = fixed(np.eye(3), "sparse_categorical_crossentropy"), np.eye(3)
        model.class_names = [1, 2, 3]
        stars = pd.Series([1, 2, 3])
        for y in stars, stars - 1, stars.astype("category"), stars.to_frame("stars"):
            self.assertEqual(model.evaluate(x, y)[1], 1)
        self.assertEqual(model.evaluate(x[:2], stars[:2].astype("category"))[1], 1)
        with self.assertRaisesRegex(ValueError, "names of the classes"):
            model.evaluate(x[:2], stars[:2])
        model.compile("sgd", "mse")
        self.assertEqual(model.evaluate(x, pd.get_dummies(stars)[[3, 1, 2]]), 0)

    def test_pandas_columns_and_rows(self):
        for names in ["rooms", "area"], [2019, 2020], [1, 0], pd.MultiIndex.from_tuples([("a", "x"), ("a", "y")]):
            model, frame = fixed([[1], [10]], "mse"), pd.DataFrame([[1, 2], [3, 1]], columns=names)
            model.fit(frame, [21, 13], verbose=0)
            swapped = frame.iloc[:, ::-1]
            self.close(model.predict(swapped), [[21], [13]])
            self.close(model.predict(swapped.iloc[0]), [[21]])
            self.close(model.predict([swapped.iloc[1], frame.iloc[0]]), [[13], [21]])
        model = fixed([[1], [10]], "mse")
        with self.assertRaisesRegex(TypeError, "'sold'"):
            model.fit(pd.DataFrame({"rooms": [1], "sold": pd.to_datetime(["2020-01-01"])}), [1])
        model.fit(pd.DataFrame({"rooms": [1], "area": [2]}), [21], verbose=0)
        self.close(model.predict(pd.DataFrame([[0, 2, 0, 1]], columns=["n", "area", "n", "rooms"])), [[21]])
        with self.assertRaisesRegex(oribi.Error, 'several columns named "area"'):
            model.predict(pd.DataFrame([[2, 3, 1]], columns=["area", "area", "rooms"]))

    def test_adapt_remembers_its_columns(self):
        normal = layers.Normalization()
        normal.adapt(pd.DataFrame({"area": [10, 30], "rooms": [1, 3]}))
        self.close(oribi.Sequential([normal]).predict(pd.DataFrame({"rooms": [1], "area": [30]})), [[1, -1]])
