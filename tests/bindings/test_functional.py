import copy

import numpy as np
import oribi
from oribi import datasets, layers
from support import Case

ONES = {"kernel_initializer": "ones", "use_bias": False}
SUM = {"activation": None, "recurrent_initializer": "ones", **ONES}


class FunctionalTest(Case):
    def test_streams_own_their_states(self):
        model = oribi.Sequential([oribi.Input((None, 1)), layers.SimpleRNN(1, **SUM)])
        stream = oribi.Stream(model)
        self.close(stream.step(2), [[2]])
        twin = copy.copy(stream)
        self.close(stream.step([[[3]]]), [[5]])
        self.close(twin.step(10), [[12]])
        stream.reset()
        self.close(stream.step(1), [[1]])
        self.close(oribi.Stream(model, batch_size=2, steps=np.int64(2)).step([[1, 2], [3, 4]]), [[3], [7]])
        with self.assertRaisesRegex(oribi.Error, "flatten.*cannot be streamed"):
            oribi.Stream(oribi.Sequential([oribi.Input((4, 2)), layers.Flatten()]))

    def test_branches_shared_layers_and_parts_of_models(self):
        a, b = oribi.Input((2,), name="a"), oribi.Input((2,))
        total = layers.Dense(1, name="total", **ONES)
        model = oribi.Model([a, b], layers.Concatenate()([total(a), total(layers.Multiply()([a, b]))]))
        self.close(model.predict([[[1, 2]], [[10, 20]]]), [[3, 50]])
        self.assertEqual((model.output.shape, a.dtype, a.name), ((None, 2), "float32", "a"))
        model.get_layer("total").set_weights([[[1], [0]]])
        self.close(total.get_weights()[0], [[1], [0]])
        self.close(oribi.Model(model.inputs, model.get_layer(index=0).output).predict([[[1, 2]], [[3, 4]]]), [[3, 8]])
        self.close(oribi.Model(a, model([a, a])).predict([[3, 2]]), [[3, 9]])
        with self.assertRaisesRegex(oribi.Error, "total"):
            model.get_layer("totl")
        with self.assertRaisesRegex(TypeError, "oribi.Input"):
            total([a, np.ones((1, 2))])
        with self.assertRaisesRegex(oribi.Error, "initial_state"):
            total(a, initial_state=b)

    def test_dicts_go_by_their_keys_also_in_a_file(self):
        x = {"right": oribi.Input((1,)), "left": oribi.Input((1,), name="other")}
        y = {"sum": layers.Dense(1, **ONES)(x["left"] + x["right"]), "gap": layers.Subtract()([x["left"], x["right"]])}
        model = oribi.Model(x, y)
        model.compile("sgd", {"sum": "mse", "gap": "mae"}, loss_weights={"gap": 10}, metrics={"sum": ["mae"]})
        model.save(self.folder / "model.safetensors")
        data, zeros = {"left": [[5]], "right": [[2]]}, {"sum": [[0]], "gap": [[0]]}
        for each in model, oribi.load_model(self.folder / "model.safetensors"):
            self.assertEqual({key: value.item() for key, value in each.predict(data).items()}, {"sum": 7, "gap": 3})
            logs = each.evaluate(data, zeros, return_dict=True)
            self.assertEqual(logs, {"loss": 79, "gap_loss": 3, "sum_loss": 49, "sum_mae": 7})
        self.assertEqual(model.evaluate(data, zeros, sample_weight={"sum": [0], "gap": [2]})[0], 60)
        turned = oribi.Model(x, model({"left": x["right"], "right": x["left"]})["gap"])
        self.close(turned.predict(data), [[-3]])
        model.compile("sgd", [None, "mae"])
        model.fit(data, zeros, verbose=0)
        self.close(model.get_weights()[0], [[0.93]])
        with self.assertRaisesRegex(ValueError, "'left', 'right'"):
            model.predict({"left": [[1]], "rite": [[1]]})
        with self.assertRaisesRegex(ValueError, "summ"):
            model.compile("sgd", {"summ": "mse"})

    def test_operators(self):
        x, values = oribi.Input((3, 2)), np.arange(12.0).reshape(2, 3, 2)

        def function(v):
            return (1 - abs(-v[:, ::-1] / 4) ** 2 * (v > 3) + np.array([1, 2]) * v)[..., -1]

        self.close(oribi.Model(x, function(x)).predict(values), function(values))
        with self.assertRaises(oribi.Error):
            x[0]
        with self.assertRaisesRegex(TypeError, "one tensor"):
            _, _ = layers.LSTM(1)(x)

    def test_states_and_cells(self):
        x, steps = oribi.Input((None, 1)), [[[1], [2]]]
        _, state = layers.SimpleRNN(1, return_state=True, **SUM)(x)
        again = layers.RNN(layers.SimpleRNNCell(1, **SUM))(x, initial_state=state)
        stacked = layers.RNN([layers.SimpleRNNCell(1, **SUM), layers.SimpleRNNCell(1, **SUM)])(x)
        step, held = oribi.Input((1,)), oribi.Input((1,))
        own = layers.RNN(oribi.Model([step, held], [held, 2 * held + step]), return_state=True, state_size=1)(x)[1]
        by_hand, (_,) = layers.SimpleRNNCell(1, **SUM)(x[:, -1], [state])
        self.close(oribi.Model(x, [again, stacked, own, by_hand]).predict(steps), [[[6]], [[4]], [[4]], [[5]]])

    def test_attention(self):
        query, value = oribi.Input((2, 1)), oribi.Input((2, 1))
        causal, scores = layers.Attention()([query, value], use_causal_mask=True, return_attention_scores=True)
        heads = layers.MultiHeadAttention(1, 1, **ONES)(query=query, value=value, key=value * 0)
        model = oribi.Model([query, value], [causal, scores, heads, layers.Dot(1)([value, value])])
        results = model.predict([[[[0], [0]]], [[[2], [4]]]])
        for result, expected in zip(results, [[2, 3], [1, 0, 0.5, 0.5], [3, 3], [20]], strict=True):
            self.close(result.ravel(), expected)

    def test_windows_padding_and_buckets(self):
        x, y = datasets.timeseries(np.arange(7), np.arange(7) * 10, 2, 2, 3).arrays()
        self.close(x, [[0, 3], [2, 5]])
        self.close(y, [0, 20])
        padded = datasets.pad_sequences([[1, 2, 3], [], [4]], 2)
        self.assertEqual((padded.tolist(), padded.dtype), ([[2, 3], [0, 0], [0, 4]], np.int32))
        self.close(datasets.pad_sequences([[0.5], [1, 2]], padding="post", value=-1), [[0.5, -1], [1, 2]])
        self.assertEqual(datasets.pad_sequences([[], []], 2).tolist(), [[0, 0], [0, 0]])
        for stray in (2**31, np.nan):
            with self.assertRaisesRegex(ValueError, "sequence 1 .* int32"):
                datasets.pad_sequences([[1], [stray]], dtype="int32")
        with self.assertRaisesRegex(TypeError, "not a Dataset"):
            datasets.timeseries(datasets.from_arrays(np.arange(7)), None, 2)
        for start in (oribi.Input((3, 2), batch_size=4), oribi.Input(batch_shape=(4, 3, 2))):
            self.assertEqual(tuple(start.shape), (None, 3, 2))

        # Without a mask, the mean shows how many steps there were.
        model = oribi.Sequential([oribi.Input((None, 1)), layers.GlobalAveragePooling1D(), layers.Dense(1, **ONES)])
        model.compile("sgd", "mae")
        data = datasets.buckets(datasets.pad_sequences([[[6]]], 12), [[0]], lengths=[3])
        self.close(model.fit(data, verbose=0).history["loss"], [2])
