"""Products that a GPU gives to its vendor's GEMM, against the definition computed in float64."""

import jitform as jf
import numpy as np
import pyarrow as pa
import pytest

from .products import BF16, E4M3, E5M2, Product

PLAIN = {"blocks": (None, None), "rounds": False}
# A product, its rows, and the type in which the library gets its terms.
PRODUCTS = [
    (Product("rk,kn->rn", n=83, k=96), 17, "bf16"),
    (Product("rk,nk->rn", n=65, k=75, types=(BF16, E5M2), blocks=(25, 15)), 16, "bf16"),
    (Product("rk,kn->rn", 70, 70, (np.float32, np.float16), (0, 10), np.float32), 16, "bf16"),
    (Product("rbmk,bkn->rbmn", 70, 64, (E5M2, BF16), (2, 16), E4M3), 4, "bf16"),
    (Product("rbmk,rbnk->rbmn", n=64, k=64, m=17), 2, "bf16"),
    (Product("rk,kn->rn", 67, 65, (np.float32, BF16), **PLAIN), 16, "f32"),
    (Product("rk,nk->rn", 64, 64, (np.float64, np.float32), **PLAIN), 16, "f64"),
]
SYMBOLS = {"cuda": "calls:cublasLtMatmul", "hip": "calls:hipblasLtMatmul"}
TURNS = ["cuda", "hip-wave64", "cuda", "hip-wave32"]


def calls(gpu):
    return gpu.stand_in and gpu.stand_in.count(SYMBOLS[gpu.name])


@pytest.mark.parametrize(
    ("gpu", "product", "rows", "terms"),
    [(TURNS[i % len(TURNS)], *case) for i, case in enumerate(PRODUCTS)],
    indirect=["gpu"],
    ids=str,
)
def test_the_library_is_within_the_bound(gpu, product, rows, terms):
    program = product.program(**gpu.options)
    assert f"BLASLt, in {terms}" in program.explain()
    before = calls(gpu)
    operands = product.operands(rows)
    product.check(product.run(program, operands), operands)
    assert gpu.stand_in is None or calls(gpu) == before + 1


@pytest.mark.parametrize("gpu", ["cuda"], indirect=True)
def test_halves_stay_halves_and_fixed_weights_are_unpacked_from_their_panels(gpu):
    rng = np.random.default_rng(0)
    x, w = (rng.integers(-4, 5, shape).astype(np.float16) for shape in [(16, 64), (64, 512)])
    program = gpu.program(
        {"x": x},
        lambda c: {"y": jf.dot_general(c.x, c.w, (([0], [0]), ([], [])), "float32")},
        scalars={"w": jf.tensor(w.dtype, w.shape)},
    ).with_scalars(w=w)
    assert "<1, 1, 512, 64, 256, false, f32>, f16>" in program.explain(source=True)
    assert np.array_equal(program.run({"x": x})["y"], x.astype(np.float32) @ w.astype(np.float32))


@pytest.mark.parametrize("gpu", ["cuda"], indirect=True)
def test_the_epilogue_follows_and_fails_at_a_row_that_a_filter_keeps(gpu):
    product = Product("rk,kn->rn", n=64, k=64)
    data, scalars = product.split(product.operands(30))
    data["keep"] = np.arange(30) % 3 != 0
    program = product.program(
        lambda c: {"y": product.expression(c), "z": product.expression(c).cast(pa.int32())},
        {"keep": [True]},
        where=lambda c: c.keep,
        **gpu.options,
    )
    before = calls(gpu)
    kept = {name: x[data["keep"]] for name, x in data.items()}
    product.check(program.run(data, **scalars)["y"], kept | scalars)
    assert gpu.stand_in is None or calls(gpu) > before
    data["lhs_scale"][[9, 11, 13], 0] = 2.0**60
    with pytest.raises(jf.Error, match="at row 11"):
        program.run(data, **scalars)
