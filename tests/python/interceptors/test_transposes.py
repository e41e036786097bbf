"""RemoveTransposes. Elements are small whole numbers, so even a changed dot gives the same bits."""

from random import Random

import jitform as jf
import numpy as np
import pyarrow as pa
import pytest

from interceptors.graphs import cells, recorded

REMOVE = jf.interceptors.RemoveTransposes()
SHAPES = {"a": (2, 3), "b": (2, 3), "c": (3, 2), "t": (2, 3, 4), "v": (3,), "w": (32, 2)}
SCHEMA = {name: jf.tensor("float32", shape) for name, shape in SHAPES.items()}
NUMBERS = np.random.default_rng(1)
ROWS = cells(
    **{name: NUMBERS.integers(-2, 3, (5, *s)).astype(np.float32) for name, s in SHAPES.items()}
)


def blocks_dot(c):
    elements, scales = jf.quantize_blocks(c.w.T)
    return jf.scaled_dot(elements, c.w, scales, None, None, "float32").T


def shared(c):
    turned = c.a.T
    return (abs(turned) + turned) @ c.b


# With the number of transposes that must stay.
CASES = {
    "cancel": (lambda c: c.a.T.T, 0),
    "merge": (lambda c: c.t.T.swapaxes(0, 1), 1),
    "through arithmetic": (lambda c: (abs(c.a.T) * 2.0 - c.b.T).T, 0),
    "two into one": (lambda c: c.a.T + c.b.T, 1),
    "onto the other operand": (lambda c: (c.a.T + c.c).T, 1),
    "past a broadcast": (lambda c: (c.c.T + c.v.broadcast((2, 3))).T, 0),
    "through a choice": (lambda c: jf.call("if", c.a.T > 0, c.b.T, 1.0).T, 0),
    "through metadata": (lambda c: c.a.T.annotate(axes=["i", "j"]).cast(pa.float64()).T, 0),
    "into a dot": (lambda c: c.a.T @ c.c.T, 0),
    "out of a dot": (lambda c: (c.a @ c.c + 1.0).T, 0),
    "through blocks": (blocks_dot, 0),
    "shared": (shared, 0),
    "into a maximum": (lambda c: c.t.transpose(1, 0, 2).max(0), 0),
    "into a null test": (lambda c: jf.call("is null", c.a.T), 0),
    "not into a sum of floats": (lambda c: c.a.T.sum(0), 1),
    "not into a reshape": (lambda c: c.a.T.reshape(6), 1),
}


def assert_same_results(select):
    before, after = (
        jf.TransformProgram(SCHEMA, select, interceptors=stack) for stack in ([], [REMOVE])
    )
    assert after.output_metadata == before.output_metadata
    for name, *columns in zip(
        before.output_schema.names, before.run(ROWS), after.run(ROWS), strict=True
    ):
        wanted, found = map(jf.to_numpy, columns)
        assert (found.shape, found.tobytes()) == (wanted.shape, wanted.tobytes()), name


@pytest.mark.parametrize("name", CASES)
def test_only_the_needed_transposes_stay(name):
    value, needed = CASES[name]
    assert len(recorded(SCHEMA, lambda c: {"y": value(c)}, REMOVE).made_by("transpose")) == needed


def test_those_cases_give_what_they_gave():
    assert_same_results(lambda c: {name: value(c) for name, (value, _) in CASES.items()})


def test_a_dot_with_other_uses_is_not_done_twice():
    seen = recorded(SCHEMA, lambda c: {"y": c.a @ c.c, "t": (c.a @ c.c).T}, REMOVE)
    assert len(seen.made_by("dot_general")) == 1


def draw(random, c, steps, dots=True):
    """A random graph, in which values are used any number of times."""

    def shuffled(x):
        return x.transpose(random.sample(range(len(x.shape)), len(x.shape)))

    def like(x):
        y = random.choice([y for y in pool if sorted(y.shape) == sorted(x.shape)])
        return next(z for _ in range(9999) if (z := shuffled(y)).shape == x.shape)

    def dot(x):
        y = random.choice([y for y in pool[:6] if set(y.shape) & set(x.shape)])
        extents = random.sample(sorted(both := set(x.shape) & set(y.shape)), min(len(both), 2))
        axes = [tuple([z.shape.index(n)] for z in (x, y)) for n in extents]
        made = jf.dot_general(x, y, (axes[0], axes[1] if axes[1:] else ((), ())))
        return made + 0.0 if 2 <= len(made.shape) <= 3 else x  # No layout then gives -0.

    pool = [c.a, c.c, c.t, c.a.T, c.c.T, shuffled(c.t)]
    moves = [shuffled, shuffled, abs, lambda x: x - like(x), lambda x: x * 2.0, *[dot] * dots]
    for _ in range(steps):
        pool.append(random.choice(moves)(random.choice(pool[-3:])))
    return pool[-1]


@pytest.mark.parametrize("seed", range(2))
def test_random_graphs_give_the_same_bits(seed):
    def select(c):
        random = Random(seed)
        return {str(i): draw(random, c, 8) for i in range(8)}

    assert_same_results(select)


def test_no_removable_transpose_is_left_in_random_graphs():
    before = after = 0
    for seed in range(150):

        def select(c, seed=seed):
            return {"y": draw(Random(seed), c, 10)}

        seen = recorded(SCHEMA, select, REMOVE)
        for value in seen.values:
            orders = [
                x.attributes["axes"] if x.primitive == "transpose" else None
                for x in value.operands
                if x.shape
            ]
            if value.primitive in {"transpose", "dot_general"}:
                assert not any(orders), (seed, value)
            elif orders and orders[0]:
                assert len(set(orders)) > 1, (seed, value)
        before += len(recorded(SCHEMA, select).made_by("transpose"))
        after += len(seen.made_by("transpose"))
    assert after < before / 2
