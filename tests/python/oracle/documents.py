"""Random JSON documents, with awkward keys and numbers."""

# fmt: off
KEYS = ['"a"', '"b"', '"a b"', '"a/b"', '"\\u0061"', '"0"', '"q\\"t"', '"é"', '""']
SCALARS = [
    "null", "true", "false", "0", "-0", "-7", "1.50", "-0.0", "1e2", "1E-7", "0.000001", "1e21",
    "123456.789e3", "1e20", "1e400", "18446744073709551615", "18446744073709551616",
    "-9223372036854775809", '""', '"é\\u00e9\\n\\/"', '"\\ud83d\\ude00\\u0000\\u001f"', '"} ]\\\\"',
]
# fmt: on


def document(random, depth=3):
    blank = random.choice(["", "", " ", "\n\t"])
    shape = random.choice(["[]", "{}", None]) if depth else None
    if shape is None:
        return blank + random.choice(SCALARS) + blank
    parts = [document(random, depth - 1) for _ in range(random.randrange(5))]
    if shape == "{}":
        parts = [f"{random.choice(KEYS)}{blank}:{part}" for part in parts]
    return f"{shape[0]}{','.join(parts) or blank}{shape[1]}{blank}"
