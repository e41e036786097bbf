"""What serving needs: one record beside plain Python, and a batch whose bad rows are reported."""

import math
from typing import Any

import jitform as jf
import numpy as np
import pyarrow as pa

from compare.options import Options
from compare.report import COMPARISON, Table, compared
from compare.timing import clock_of, race

RECORD = {
    "distance": 3.7,
    "fare": 14.5,
    "tip": 2.0,
    "tolls": 0.0,
    "minutes": 17.25,
    "passengers": 2,
    "hour": 18,
    "weekday": 4,
    "payment": "credit card",
    "borough": "Manhattan",
}
FEATURES = """
    fare + tip + tolls AS total, fare / distance AS per_mile, fare / minutes AS per_minute,
    60 * distance / minutes AS speed, tip / fare AS tip_share, fare / passengers AS per_head,
    ln(1 + distance) AS log_distance, ln(1 + fare) AS log_fare, sqrt(minutes) AS root_minutes,
    (distance - 3) / 3.8 AS z_distance, (fare - 13) / 11.5 AS z_fare, least(fare, 50) AS capped,
    sin(hour * 0.2617993877991494e0) AS hour_sin, cos(hour * 0.2617993877991494e0) AS hour_cos,
    hour BETWEEN 16 AND 19 AS is_rush, hour >= 22 OR hour < 6 AS is_night,
    weekday >= 5 AS is_weekend,
    hour // 6 AS day_part, 24 * weekday + hour AS week_hour, tolls > 0 AS has_tolls,
    CASE WHEN distance < 1 THEN 0 WHEN distance < 5 THEN 1 ELSE 2 END AS band,
    payment = 'cash' AS is_cash, borough IN ('Queens', 'Bronx') AS is_outer,
    length(borough) AS letters, lower(borough) || '/' || payment AS crossed
"""
ROWS = 1_000_000


def _in_python(r: dict[str, Any]) -> dict[str, Any]:
    distance, fare, tip, minutes, hour = r["distance"], r["fare"], r["tip"], r["minutes"], r["hour"]
    return {
        "total": fare + tip + r["tolls"],
        "per_mile": fare / distance,
        "per_minute": fare / minutes,
        "speed": 60 * distance / minutes,
        "tip_share": tip / fare,
        "per_head": fare / r["passengers"],
        "log_distance": math.log(1 + distance),
        "log_fare": math.log(1 + fare),
        "root_minutes": math.sqrt(minutes),
        "z_distance": (distance - 3) / 3.8,
        "z_fare": (fare - 13) / 11.5,
        "capped": min(fare, 50),
        "hour_sin": math.sin(hour * 0.2617993877991494),
        "hour_cos": math.cos(hour * 0.2617993877991494),
        "is_rush": 16 <= hour <= 19,
        "is_night": hour >= 22 or hour < 6,
        "is_weekend": r["weekday"] >= 5,
        "day_part": hour // 6,
        "week_hour": 24 * r["weekday"] + hour,
        "has_tolls": r["tolls"] > 0,
        "band": 0 if distance < 1 else 1 if distance < 5 else 2,
        "is_cash": r["payment"] == "cash",
        "is_outer": r["borough"] in ("Queens", "Bronx"),
        "letters": len(r["borough"]),
        "crossed": r["borough"].lower() + "/" + r["payment"],
    }


def _record(rounds: int) -> list[str]:
    program = jf.TransformProgram(pa.Table.from_pylist([RECORD]).schema, FEATURES)
    program.wait_until_compiled()
    ours, theirs = program.run_record(RECORD), _in_python(RECORD)
    for name, value in theirs.items():
        if ours[name] != value and not math.isclose(ours[name], value, rel_tol=1e-14):
            raise RuntimeError(f"`{name}` is {ours[name]}, and in Python {value}")
    clocks = {
        "ours": clock_of(lambda: program.run_record(RECORD)),
        "theirs": clock_of(lambda: _in_python(RECORD)),
    }
    times = race(clocks, rounds)
    return compared("a record of 25 features", times["ours"], "plain Python", times["theirs"], 5)


def _bad_rows(rounds: int) -> list[list[str]]:
    draw = np.random.default_rng(1)
    numbers, is_bad = draw.integers(0, 10**6, ROWS), draw.random(ROWS) < 0.1
    digits, days = numbers.astype(str), (numbers % 20_000).astype("M8[D]").astype("U10")
    cases = {
        "x * x + 1": (numbers, np.where(is_bad, 2**40, numbers)),
        "sqrt(x)": (numbers, np.where(is_bad, -1, numbers)),
        "x::BIGINT": (digits, np.where(is_bad, "n/a", digits)),
        "x::DATE": (days, np.where(is_bad, "2023-02-30", days)),
    }
    return [
        line
        for select, (clean, dirty) in cases.items()
        for line in _reported(select, clean, dirty, rounds)
    ]


def _reported(select: str, good: Any, bad: Any, rounds: int) -> list[list[str]]:
    clean, dirty = pa.record_batch({"x": good}), pa.record_batch({"x": bad})
    raising = jf.TransformProgram(clean, select, threads=1)
    reporting = jf.TransformProgram(clean, select, threads=1, on_error="report")
    raising.wait_until_compiled()
    reporting.wait_until_compiled()
    clocks = {
        "dirty": clock_of(lambda: reporting.run(dirty)),
        "report": clock_of(lambda: reporting.run(clean)),
        "raise": clock_of(lambda: raising.run(clean)),
    }
    times = race(clocks, rounds)
    label = f"`{select}`, 10% of {ROWS:,} rows bad"
    return [
        compared(label, times["dirty"], f"none bad, under `{mode}`", times[mode], 1.5)
        for mode in ("report", "raise")
    ]


def tables(options: Options) -> list[Table]:
    table = Table("Embedding", COMPARISON)
    table.rows = [_record(options.rounds), *_bad_rows(options.rounds)]
    return [table]
