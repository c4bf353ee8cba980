"""A small convnet that reads handwritten digits."""

import oribi
from oribi.layers import Conv2D, Dense, Dropout, Flatten, MaxPooling2D, Rescaling

(x, y), test = oribi.datasets.mnist()
model = oribi.Sequential([
    oribi.Input((28, 28, 1)), Rescaling(1 / 255),
    Conv2D(32, 3, activation="relu"), Conv2D(32, 3, activation="relu"), MaxPooling2D(2), Dropout(0.25),
    Flatten(), Dense(128, "relu"), Dropout(0.5), Dense(10, "softmax"),
])  # fmt: skip
model.compile(oribi.optimizers.Adadelta(1.0, epsilon=1e-8), "sparse_categorical_crossentropy", metrics=["accuracy"])
model.fit(x, y, batch_size=128, epochs=12, validation_data=test)
