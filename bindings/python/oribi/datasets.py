"""Published data sets as NumPy arrays, and the user's own files as a Dataset."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from ctypes import byref, c_size_t, c_void_p
from typing import TYPE_CHECKING, Any, TypedDict

import numpy as np
from numpy.typing import ArrayLike, DTypeLike, NDArray

from . import _native
from ._arrays import Described, arrays_from, as_array
from ._config import to_json, whole_number
from ._frames import column_names
from ._interrupts import interruptible
from ._labels import numbered_labels, remember_classes
from ._native import Handle, StrPath
from ._sealed import Sealed
from .augment import Transform

if TYPE_CHECKING:
    from typing_extensions import Unpack


class Samples(tuple[NDArray[Any] | Any, NDArray[Any] | Any], Sealed):
    """The pair (x, y), which also knows what its labels mean. Several inputs are a list, and no targets are None."""

    class_names: list[str]
    _advice = "it is a pair, with class_names"

    def _can_set(self, name: str) -> bool:
        return name == "class_names"


class Dataset(Sealed):
    """Samples that stay in the library, which may read them from their files as it goes. `fit`, `evaluate`, `predict`
    and `adapt` take one in place of arrays."""

    _keras_names = ("__getitem__", "__iter__", "__len__", "on_epoch_begin", "on_epoch_end")
    _advice = "give its loader other arguments, or use arrays"
    _batch_size: int | None = None
    _keeps_order = False  # Whether `fit` leaves it unshuffled.

    def __init__(self, handle: Handle) -> None:
        if not isinstance(handle, Handle):
            raise TypeError("a Dataset comes from a loader in oribi.datasets; a model takes arrays as they are")
        self._handle = handle

    def __repr__(self) -> str:
        return f"<oribi.datasets.Dataset of {len(self)} samples in {len(self.class_names)} classes>"

    def __len__(self) -> int:
        return _native.count("dataset_size", self._handle)

    def __getitem__(self, which: slice | ArrayLike) -> Dataset:
        """A view of the samples that a slice, a list of numbers or a mask picks."""
        if isinstance(which, slice):
            indices = np.arange(*which.indices(len(self)), dtype=np.int64)
        else:
            indices = np.arange(len(self), dtype=np.int64)[np.asarray(which)]
        if indices.ndim != 1:
            raise TypeError("index a Dataset with a slice, a list or a mask; arrays() gives its values")
        indices = np.ascontiguousarray(indices)
        return self._derived("dataset_select", c_void_p(indices.ctypes.data), c_size_t(indices.size))

    def __iter__(self) -> Iterator[Any]:
        """Its batches as (x, y), or as x if there are no targets: in order, and outside training."""
        return (x if y is None else (x, y) for x, y in map(Dataset.arrays, self._batches()))

    def _batches(self, batch_size: int | None = None) -> Iterator[Dataset]:
        size = batch_size or self._batch_size or 32
        return (self[first : first + size] for first in range(0, len(self), size))

    def _derived(self, function: str, *arguments: object) -> Dataset:
        view = Dataset(Handle("dataset", keep=self).filled_by(function, self._handle, *arguments))
        view._batch_size, view._keeps_order = self._batch_size, self._keeps_order
        return view

    def _view(self, method: str, **options: object) -> Dataset:
        return self._derived("dataset_view", method.encode(), to_json(options))

    def augment(self, transforms: Iterable[Transform]) -> Dataset:
        """Applies those of `oribi.augment` in order, after fitting those that need statistics to these samples."""
        with interruptible():
            return self._view("augment", transforms=list(transforms))

    def batch(self, batch_size: int) -> Dataset:
        """Sets the batch size for iteration, and for `fit`, `evaluate` and `predict` unless they name their own."""
        view = self._view("batch", batch_size=batch_size)
        view._batch_size = whole_number("batch_size", batch_size, 1)
        return view

    def cache(self) -> Dataset:
        """Keeps the samples in memory once they are read. Random transforms still run each time."""
        return self._view("cache")

    def prefetch(self, workers: int) -> Dataset:
        """Sets how many threads read ahead. By default they are the usable cores less one."""
        return self._view("prefetch", workers=workers)

    def shuffle(self, seed: int | None = None) -> Dataset:
        """One fixed random order, for use before `split`. `fit` reshuffles each epoch by itself."""
        view = self._view("shuffle", seed=seed)
        view._keeps_order = False
        return view

    def split(self, share: float) -> tuple[Dataset, Dataset]:
        """The first samples and the last `share` of them, as `validation_split` cuts."""
        first = int(len(self) * (1 - float(share)))
        if not 0 < first < len(self):
            raise ValueError(f"a share of {share} of {len(self)} samples leaves one part empty")
        return self[:first], self[first:]

    def save_contact_sheet(self, filepath: StrPath, rows: int = 8, columns: int = 8, seed: int = 0) -> None:
        """Writes a PNG that shows what its augmentation does."""
        options = to_json({"rows": rows, "columns": columns, "seed": seed})
        _native.call("dataset_save_contact_sheet", self._handle, _native.encode(filepath), options)

    def _named(self, inputs: Sequence[str], targets: Sequence[str], classes: Sequence[str] = ()) -> Dataset:
        if classes:
            _native.call("dataset_set_class_names", self._handle, *_native.texts(classes))
        if inputs or targets:
            _native.call("dataset_set_column_names", self._handle, *_native.texts(inputs), *_native.texts(targets))
        return self

    @property
    def class_names(self) -> list[str]:
        return _native.names("dataset_class", self._handle)

    def arrays(self) -> Samples:
        """Reads all samples into memory. A model still knows the classes of these labels, and of their slices."""
        samples = self._samples()
        if samples.class_names and isinstance(samples[1], np.ndarray):
            remember_classes(samples[1], self.class_names)
        return samples

    def _samples(self) -> Samples:
        inputs = c_size_t()
        with interruptible():
            arrays = arrays_from("dataset_arrays", self._handle, byref(inputs))
        parts = arrays[: inputs.value], arrays[inputs.value :]
        samples = Samples(part[0] if len(part) == 1 else part or None for part in parts)
        samples.class_names = self.class_names
        return samples


def _dataset_of(*columns: Sequence[NDArray[Any]]) -> Dataset:
    """From lists of inputs, targets and sample weights."""
    described = [Described(arrays) for arrays in columns]
    arguments = [argument for each in described for argument in each.arguments]
    return Dataset(Handle("dataset", keep=described).filled_by("dataset_create", *arguments))


def from_arrays(
    x: ArrayLike | tuple[ArrayLike, ...],
    y: ArrayLike | tuple[ArrayLike, ...] | None = None,
    sample_weight: ArrayLike | tuple[ArrayLike, ...] | None = None,
) -> Dataset:
    """Row i of each array is sample i. Several inputs, targets or weights come as a tuple."""
    columns = [() if part is None else part if isinstance(part, tuple) else (part,) for part in (x, y, sample_weight)]
    inputs, targets, weights = ([as_array(one, "float32") for one in column] for column in columns)
    classes: list[str] = []
    if targets:
        targets[0], classes = numbered_labels(columns[1][0], targets[0], [])
    return _dataset_of(inputs, targets, weights)._named(column_names(x), [] if classes else column_names(y), classes)


def _as_keras_has_them(data: Dataset) -> Samples:
    x, y = data._samples()
    samples = Samples((x[..., 0] if x.ndim == 4 and x.shape[-1] == 1 else x, y))
    samples.class_names = data.class_names
    return samples


class _Loading(TypedDict, total=False):
    limit: int | None
    test_limit: int | None
    verbose: bool


def _load(name: str, directory: StrPath | None, options: _Loading) -> tuple[Samples, Samples]:
    train, test = Handle("dataset"), Handle("dataset")
    with interruptible():
        test.filled_by("dataset_load", name.encode(), to_json({"directory": directory, **options}), byref(train))
    return _as_keras_has_them(Dataset(train)), _as_keras_has_them(Dataset(test))


def mnist(directory: StrPath | None = None, **options: Unpack[_Loading]) -> tuple[Samples, Samples]:
    """Handwritten digits, as `(x_train, y_train), (x_test, y_test)`: uint8 images (N, 28, 28) and int32 labels (N,).

    With `directory`, it reads DIRECTORY/mnist and nothing else. Otherwise it looks in $ORIBI_DATA and the user's cache,
    and then downloads, or raises UnavailableError. `limit` and `test_limit` cap the sizes, and `verbose=False` hides a
    download's progress.
    """
    return _load("mnist", directory, options)


def fashion_mnist(directory: StrPath | None = None, **options: Unpack[_Loading]) -> tuple[Samples, Samples]:
    """As `mnist`, with ten kinds of clothes."""
    return _load("fashion_mnist", directory, options)


def cifar10(directory: StrPath | None = None, **options: Unpack[_Loading]) -> tuple[Samples, Samples]:
    """As `mnist`, with photos (N, 32, 32, 3) of ten classes."""
    return _load("cifar10", directory, options)


def cifar100(directory: StrPath | None = None, **options: Unpack[_Loading]) -> tuple[Samples, Samples]:
    """As `cifar10`, with 100 classes."""
    return _load("cifar100", directory, options)


def imdb(directory: StrPath | None = None, **options: Unpack[_Loading]) -> tuple[Samples, Samples]:
    """As `mnist`, with film reviews as strings, each negative or positive."""
    return _load("imdb", directory, options)


def fortunes(directory: StrPath | None = None, **options: Unpack[_Loading]) -> tuple[Samples, Samples]:
    """As `imdb`, with sayings by topic. They come from Debian's package `fortunes`, and are never downloaded."""
    return _load("fortunes", directory, options)


def _read(loader: str, path: StrPath, **options: object) -> Dataset:
    with interruptible():
        handle = Handle("dataset").filled_by("dataset_read", loader.encode(), _native.encode(path), to_json(options))
    return Dataset(handle)


def image_folder(
    directory: StrPath,
    *,
    class_names: Sequence[str] | None = None,
    color_mode: str = "rgb",
    image_size: int | tuple[int, int] = 256,
    interpolation: str = "bilinear",
    crop_to_aspect_ratio: bool = False,
    antialias: bool = False,
    limit: int | None = None,
    skip_damaged: bool = False,
) -> Dataset:
    """One folder of pictures for each class. They are decoded as they are read, so they need not fit in memory.
    Classes are interleaved, so that a slice or a `validation_split` gets its share of each."""
    return _read(
        "image_folder",
        directory,
        class_names=class_names,
        color_mode=color_mode,
        image_size=image_size,
        interpolation=interpolation,
        crop_to_aspect_ratio=crop_to_aspect_ratio,
        antialias=antialias,
        limit=limit,
        skip_damaged=skip_damaged,
    )


def text_folder(
    directory: StrPath,
    *,
    class_names: Sequence[str] | None = None,
    limit: int | None = None,
    encoding: str | None = None,
) -> Dataset:
    """One folder for each class, and one file of text for each sample. Classes are interleaved. `encoding` is such as
    "shift_jis", for files that are not UTF-8."""
    return _read("text_folder", directory, class_names=class_names, limit=limit, encoding=encoding)


def csv(
    path: StrPath,
    *,
    label: str | None = None,
    targets: Sequence[str] = (),
    text: Sequence[str] = (),
    numbers: Sequence[str] = (),
    class_names: Sequence[str] | None = None,
    header: bool = True,
    skip_lines: int = 0,
    delimiter: str | None = None,
    decimal: str | None = None,
    missing_value: float | None = None,
    encoding: str | None = None,
    columns: Sequence[str] = (),
) -> Dataset:
    """A table as spreadsheets save it, with its rows in order. `label` names a column of classes, or `targets` some of
    numbers. Each `text` column is an input, and the `numbers` together are one more; by default, `columns` or
    all the others are whichever they mostly hold."""
    kinds = {"label": label, "targets": targets, "text": text, "numbers": numbers, "class_names": class_names}
    form = {"header": header, "skip_lines": skip_lines, "delimiter": delimiter, "decimal": decimal}
    return _read("csv", path, **kinds, **form, columns=columns, missing_value=missing_value, encoding=encoding)


def timeseries(
    data: ArrayLike, targets: ArrayLike | None, sequence_length: int, sequence_stride: int = 1, sampling_rate: int = 1
) -> Dataset:
    """Windows along the first axis of a series, which take no memory. As in Keras's `timeseries_dataset_from_array`,
    one that starts at step i has row i of the targets."""
    if isinstance(data, Dataset):
        raise TypeError("timeseries takes an array, such as a Dataset's arrays()[0], not a Dataset")
    series = Described([as_array(data, "float32")])
    rows = Described([] if targets is None else [as_array(targets, "float32")])
    options = {"sequence_length": sequence_length, "sequence_stride": sequence_stride, "sampling_rate": sampling_rate}
    arguments = (series.arguments[0], None if targets is None else rows.arguments[0], to_json(options))
    return Dataset(Handle("dataset", keep=(series, rows)).filled_by("dataset_timeseries", *arguments))


def load_image(
    path: StrPath,
    *,
    color_mode: str = "rgb",
    image_size: int | tuple[int, int] | None = None,
    interpolation: str = "bilinear",
    crop_to_aspect_ratio: bool = False,
    antialias: bool = False,
) -> NDArray[Any]:
    """One picture, turned upright, as (height, width, channels)."""
    options = {
        "color_mode": color_mode,
        "image_size": image_size,
        "interpolation": interpolation,
        "crop_to_aspect_ratio": crop_to_aspect_ratio,
        "antialias": antialias,
    }
    return arrays_from("load_image", _native.encode(path), to_json(options))[0]


def pad_sequences(
    sequences: Iterable[ArrayLike],
    maxlen: int | None = None,
    dtype: DTypeLike | None = None,
    padding: str = "pre",
    truncating: str = "pre",
    value: float = 0,
) -> NDArray[Any]:
    """Stacks sequences of unequal length. By default whole numbers give int32, and any others float32: Keras would cut
    off their fractions."""
    arrays = [as_array(sequence) for sequence in sequences]
    if dtype is None:
        is_whole = float(value).is_integer() and all(array.dtype.kind in "iu" or array.size == 0 for array in arrays)
        fits = is_whole and all(array.size == 0 or np.abs(array).max() < 2**31 for array in arrays)
        dtype = np.int32 if fits else np.int64 if is_whole else np.float32
    elif np.issubdtype(dtype, np.integer):
        limits = np.iinfo(np.dtype(dtype).name)
        for i, array in enumerate(arrays):
            if array.dtype.kind != "O" and not np.all((array >= limits.min) & (array <= limits.max)):
                raise ValueError(f"pad_sequences: sequence {i} has a value that {limits.dtype} cannot hold")
    described = Described([array if array.dtype.kind == "O" else as_array(array.astype(dtype)) for array in arrays])
    options = to_json({"maxlen": maxlen, "padding": padding, "truncating": truncating, "value": value})
    return arrays_from("pad_sequences", *described.arguments, options)[0].astype(dtype, copy=False)


def buckets(
    x: ArrayLike | tuple[ArrayLike, ...] | Dataset,
    y: ArrayLike | tuple[ArrayLike, ...] | None = None,
    *,
    lengths: Sequence[int] | None = None,
    value: float = 0,
) -> Dataset:
    """Padded sequences, for a model that masks them and leaves their length open. `fit` makes batches of like length,
    and cuts each to the least of `lengths` that holds it. `value` is what padding holds. Several inputs or targets come
    as a tuple."""
    if not isinstance(x, Dataset):
        x = from_arrays(x, y)
    elif y is not None:
        raise ValueError("a Dataset carries its own targets")
    options = to_json({"lengths": lengths, "value": value})
    return x._derived("dataset_bucket", options)
