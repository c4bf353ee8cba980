import numpy as np
import oribi
import pandas as pd
from oribi import constraints, datasets, layers
from support import Case


class Tables(Case):
    def test_lookups_take_columns(self):
        towns = layers.StringLookup()
        towns.adapt(pd.Series(["b", "a", "b"], dtype="category"))
        self.assertEqual((towns.get_vocabulary(), towns.vocabulary_size()), (["[UNK]", "b", "a"], 3))
        codes = layers.IntegerLookup(vocabulary=pd.Series([2**40, 2**40 + 1]).unique())
        self.assertEqual(codes.get_vocabulary(), [-1, 2**40, 2**40 + 1])
        inputs = {"town": oribi.Input((), dtype="string"), "code": oribi.Input((), dtype="int64")}
        model = oribi.Model(inputs, towns(inputs["town"]) * 10 + codes(inputs["code"]))
        frame = pd.DataFrame({"note": [None, 1], "town": ["a", "new"], "code": [2**40 + 1, 5]})
        for x in frame, dict(frame[["town", "code"]]):
            self.close(model.predict(x), [22, 0])
        with self.assertRaisesRegex(oribi.Error, "code"):
            model.predict(frame[["town"]])
        with self.assertRaisesRegex(TypeError, "town"):
            model.predict(frame.assign(town=["a", None]))

    def test_a_model_that_was_trained_with_gaps_takes_those_of_a_frame(self):
        (self.folder / "a.csv").write_text("town,age,y\nNA,,0\n7,1,0\na,1,0\nb,1,0\n")
        town, age = oribi.Input((1,), dtype="string", name="town"), oribi.Input((1,), name="age")
        ages = layers.Discretization([0.0, 1000.0])(age)
        numbers = layers.StringLookup(vocabulary=["", "7", "a"])(town) * 10 + ages
        model = oribi.Model([town, age], layers.Dense(1, use_bias=False, kernel_initializer="ones")(numbers))
        model.compile(oribi.optimizers.SGD(0), "mse")
        model.fit(datasets.csv(self.folder / "a.csv", targets=["y"], missing_value=np.nan), verbose=0)
        frame = pd.DataFrame({"age": [None, 1, 1], "town": [" a", None, "?"]})
        for x in frame, frame.convert_dtypes(), frame.astype(object):
            self.close(model.predict(x), [[32], [11], [11]])
        self.close(model.predict(pd.DataFrame({"age": [1, 1], "town": [7, np.nan]})), [[21], [11]])
        self.close(model.predict(pd.DataFrame({"age": ["?", "1"], "town": ["a", "a"]})), [[32], [31]])
        self.close(model.predict(pd.DataFrame({"age": ["(5%)", "$1,200.50"], "town": ["a", "a"]})), [[30], [32]])
        for cell, cause in ("old", ""), ("1,200", ".*decimal mark"):
            with self.assertRaisesRegex(oribi.Error, f'"age".*"{cell}"{cause}'):
                model.predict(pd.DataFrame({"age": [cell], "town": ["a"]}))
        with self.assertRaisesRegex(oribi.Error, '"town" holds numbers.*read it as text'):
            model.predict(pd.DataFrame({"age": [1], "town": [1]}))

    def test_a_single_input_takes_its_column(self):
        town = oribi.Input((1,), dtype="string", name="town")
        model = oribi.Model(town, layers.StringLookup(vocabulary=["a", "b"])(town) * 10)
        self.close(model.predict(pd.DataFrame({"id": [1, 2], "name": ["b", "b"], "town": ["a", "b"]})), [[10], [20]])

    def test_constraints_and_a_wrapped_layer(self):
        dense = layers.Dense(1, kernel_constraint=constraints.MaxNorm(0.5), bias_constraint="non_neg")
        model = oribi.Sequential([oribi.Input((2,)), layers.SpectralNormalization(dense, power_iterations=2)])
        model.compile("sgd", "mse")
        model.fit(np.ones((4, 2)), np.full(4, -9), verbose=0)
        kernel, bias = dense.get_weights()
        self.close([np.linalg.norm(kernel), bias[0]], [0.5, 0])
