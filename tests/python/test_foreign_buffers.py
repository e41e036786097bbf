"""Another library's Arrow structs: each is released exactly once, however the run ends."""

import ctypes
import gc
import struct

import jitform as jf
import pyarrow as pa
import pytest

CHECKED = jf.RunOptions(validation="contents")
Release = ctypes.CFUNCTYPE(None, ctypes.c_void_p)
# Where each kind of struct has its `release`.
RELEASE_OFFSETS = {
    b"arrow_schema": 56,
    b"arrow_array": 64,
    b"arrow_device_array": 64,
    b"arrow_array_stream": 24,
}


def python_function(name, result, *parameters):
    return ctypes.PYFUNCTYPE(result, *parameters)((name, ctypes.pythonapi))


name_of = python_function("PyCapsule_GetName", ctypes.c_char_p, ctypes.py_object)
address_of = python_function(
    "PyCapsule_GetPointer", ctypes.c_void_p, ctypes.py_object, ctypes.c_char_p
)


class Ledger:
    """Counts the calls of `release`, for each struct that it has handed out."""

    def __init__(self):
        self.releases = []
        self._callbacks = []

    def producer(self, source, method):
        def export(*_, **__):
            made = getattr(source, method)()
            for capsule in made if isinstance(made, tuple) else [made]:
                self._watch(capsule)
            return made

        return type("Producer", (), {method: export})()

    def _watch(self, capsule):
        offset = RELEASE_OFFSETS[name_of(capsule)]
        slot = ctypes.c_void_p.from_address(address_of(capsule, name_of(capsule)) + offset)
        original, index = Release(slot.value), len(self.releases)

        def release(address):
            self.releases[index] += 1
            original(address)

        self.releases.append(0)
        self._callbacks.append(Release(release))
        slot.value = ctypes.cast(self._callbacks[-1], ctypes.c_void_p).value


@pytest.fixture
def ledger():
    counts = Ledger()
    yield counts
    gc.collect()
    assert set(counts.releases) == {1}


def text_of(offsets, data):
    buffers = [None, pa.py_buffer(struct.pack(f"{len(offsets)}i", *offsets)), pa.py_buffer(data)]
    return pa.Array.from_buffers(pa.string(), len(offsets) - 1, buffers)


GOOD = {"a": [1, 2], "s": ["x", "y"]}
ENDINGS = [
    (GOOD, None),
    (GOOD | {"a": [1, 2**63 - 1]}, "overflow"),
    (GOOD | {"a": [1.5, 2.5]}, "expects int64, got float64"),
    ({"s": ["x"]}, "`a`"),
    (GOOD | {"s": text_of([0, 1, 2], b"x\xff")}, "not UTF-8"),
]
METHODS = ["__arrow_c_array__", "__arrow_c_device_array__", "__arrow_c_stream__"]


def outcome(action):
    """The message alone, since an exception's frames would keep the data alive."""
    try:
        action()
    except jf.Error as error:
        return str(error)
    return None


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize(("columns", "problem"), ENDINGS)
def test_a_batch_is_released_once(ledger, method, columns, problem):
    schema = ledger.producer(pa.record_batch(GOOD).schema, "__arrow_c_schema__")
    program = jf.TransformProgram(schema, "a + 1 AS b, s")
    data = ledger.producer(pa.record_batch(columns), method)
    found = outcome(lambda: list(program.run(data, CHECKED)))
    assert found is None if problem is None else problem in found


def test_a_result_holds_the_array_that_it_passes_through_until_it_is_dropped(ledger):
    data = ledger.producer(pa.record_batch(GOOD), "__arrow_c_array__")
    result = jf.TransformProgram(pa.record_batch(GOOD), "s").run(data)
    gc.collect()
    assert ledger.releases[-1] == 0
    assert result["s"].to_pylist() == GOOD["s"]


@pytest.mark.parametrize("offsets", [[0, 1, 2], [0, 2, 1], [0, 1]])
def test_supplied_offsets_are_released_once(ledger, offsets):
    fill = "void f(cuda::std::span<char>* out, int64_t a) { (*out)[0] = char('0' + a); }"
    program = jf.TransformProgram(
        {"a": pa.int64()}, udf=fill, outputs={"s": pa.string()}, supplied_offsets=["s"]
    )
    given = ledger.producer(pa.array(offsets, pa.int32()), "__arrow_c_array__")
    found = outcome(
        lambda: program.run(pa.record_batch(GOOD), jf.RunOptions(string_offsets=[given]))
    )
    assert (found is None) == (offsets == [0, 1, 2])


@pytest.mark.parametrize("method", METHODS)
def test_a_struct_that_was_consumed_is_refused(ledger, method):
    capsules = getattr(ledger.producer(pa.record_batch(GOOD), method), method)()
    again = type("Producer", (), {method: lambda *_, **__: capsules})()
    program = jf.TransformProgram(pa.record_batch(GOOD), "a + 1 AS b")
    assert pa.table(program.run(again))["b"].to_pylist() == [2, 3]
    assert "released" in outcome(lambda: program.run(again))
    capsules = None


def view_past_its_buffer():
    view = struct.pack("i4sii", 20, b"xxxx", 0, 5)
    buffers = [None, pa.py_buffer(view), pa.py_buffer(b"x" * 20)]
    return pa.Array.from_buffers(pa.string_view(), 1, buffers)


@pytest.mark.parametrize(
    ("column", "problem"),
    [
        (text_of([0, 2, 1, 3], b"abc"), "the offsets run from 2 to 1"),
        (text_of([0, 1], b"\xff"), "not UTF-8"),
        (pa.DictionaryArray.from_arrays([0, 7], ["x"], safe=False), "outside a dictionary"),
        (view_past_its_buffer(), "in a data buffer of 20"),
    ],
    ids=["offsets", "text", "indices", "views"],
)
def test_the_command_checks_contents_and_the_library_on_request(run, column, problem):
    batch = pa.record_batch({"s": column})
    with pytest.raises(jf.Error, match=problem):
        jf.TransformProgram(batch.schema, "upper(s)").run(batch, CHECKED)
    with pa.ipc.new_stream("in.arrows", batch.schema) as writer:
        writer.write_batch(batch)
    done = run("in.arrows", "--select", "upper(s)")
    assert done.returncode == 1
    assert problem in done.stderr
