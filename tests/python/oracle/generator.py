"""Draws random expressions for the rows of the operation table.

It knows no operation. It finds operands that a row takes by asking the type checker, and then
swaps them for other columns, literals and expressions for as long as the row still takes them.

Each draw has a random stream of its own, so that a new row leaves nearly all others as they were.
"""

import itertools
import re
import zlib
from collections import defaultdict
from random import Random

import pyarrow as pa

from oracle import departures, literals, nested_terms, samples, terms
from oracle.terms import Cast
from oracle.values import family, types, zone_of

MOST_OPERANDS = 7
MOST_NODES = 6
OPEN_FAMILIES = ("decimal", "timestamp")
ATTEMPTS = 30
# Past every length at which a list becomes a table, or is cut into several calls.
LONG_LIST = 40
CAST_TYPES = [type for type in samples.FLAT if type != pa.null()]


def _name(type):
    return re.sub(r"\W+", "_", "record" if types.is_struct(type) else str(type)).strip("_").lower()


# For each type, two columns with nulls, one that can have none, and a scalar.
COLUMNS = pa.schema(
    pa.field(f"{prefix}_{_name(type)}", type, nullable=prefix != "c" or types.is_null(type))
    for prefix in "abc"
    for type in [*samples.FLAT, samples.RECORD]
)
SCALARS = pa.schema((f"s_{_name(type)}", type) for type in samples.FLAT if type != pa.null())


class Generator:
    def __init__(self, seed, inputs, reference):
        self.seed, self.random, self.reference = seed, Random(), reference
        self.leaves = [terms.bound(name, inputs[name]) for name in COLUMNS.names]
        self.leaves += [terms.bound(f"${name}", inputs[name]) for name in SCALARS.names]
        self.literals = [
            terms.literal(value)
            for value in [*literals.NUMBERS, *literals.TEXTS, True, False, None]
        ]
        self.intervals = [
            term
            for text in literals.TOPICS["interval"]
            if (term := terms.apply("interval", [terms.literal(text)]))
        ]
        # One column of each family, a zoned time, and the two integers that others widen to.
        first = {leaf.family: leaf for leaf in reversed(self.leaves)}
        further = [pa.int32(), pa.uint64(), pa.timestamp("us", samples.ZONE)]
        self.probes = [leaf for leaf in first.values() if leaf.type != pa.null()]
        self.probes += [next(leaf for leaf in self.leaves if leaf.type == t) for t in further]
        self.probes += [terms.literal(1), self.intervals[0]]
        self.drawn = []
        self._seeds = {}

    def draw(self, row, turn):
        """An expression with `row` at its root, or None if it seems to take nothing."""
        self.random.seed(f"{self.seed} {row.name} {turn}")
        nested = turn > 0
        seeds = row.name not in nested_terms.ROWS and self.seeds(row)
        if not seeds:
            return None
        for _ in range(ATTEMPTS):
            steps = self._wander(self.random.choice(self.random.choice(seeds)), nested)
            # The first expression of a row is its own, and later ones may take a shortcut.
            steps = [term for term in reversed(steps) if nested or term.row == row]
            if term := next(filter(self.reference.can_answer, steps), None):
                # A call that gives back its literal is a literal to jitform alone.
                is_literal = term.expr.primitive == "constant" and not types.is_temporal(term.type)
                if term.is_exact and not is_literal:
                    self.drawn.append(term)
                return term
        return None

    def casts(self):
        """One cast from each family of types to each other that it goes to."""
        self.random.seed(f"{self.seed} casts")
        groups = defaultdict(list)
        for leaf, to in itertools.product(self.leaves[: len(samples.FLAT)], CAST_TYPES):
            if leaf.type not in (to, pa.null()):
                groups[_kind(leaf.type), _kind(to)].append((Cast(to), [leaf]))
        found = (terms.apply(*self.random.choice(group)) for group in groups.values())
        return [term for term in found if term and self.reference.can_answer(term)]

    def long_list(self, row):
        """A call with many operands, most of them literals, or None if the row takes none."""
        self.random.seed(f"{self.seed} {row.name} long")
        for _ in range(ATTEMPTS):
            first = self.random.choice(self.leaves[: len(samples.FLAT)])
            alike = [term for term in self.literals if term.family == first.family] or [first]
            rest = self.random.choices(alike, k=LONG_LIST)
            rest[self.random.randrange(LONG_LIST)] = self._replacement(first, [], nested=False)
            term = terms.apply(row.spellings[0], [first, *rest])
            if self._is_usable(term, row) and self.reference.can_answer(term):
                return term
        return None

    def _wander(self, term, nested):
        """Ever more different calls of the term's operation."""
        row, steps = term.row, [term]
        texts = [terms.literal(text) for text in literals.texts_for(row)]
        for _ in range(8 * len(term.operands)):
            operands = list(steps[-1].operands)
            place = self.random.randrange(len(operands))
            operands[place] = self._replacement(operands[place], texts, nested)
            other = terms.apply(self._respelled(steps[-1], row), operands)
            if self._is_usable(other, row, None) and _size(other) <= MOST_NODES:
                steps.append(other)
        return steps

    def condition(self, number):
        """A boolean that was drawn before, and is not the same in every row."""
        self.random.seed(f"{self.seed} condition {number}")
        usable = [term for term in self.drawn if term.type == pa.bool_()]
        return self._one_of([term for term in usable if re.search(r"\b[abc]_", term.sql)])

    def is_beyond_duckdb(self, row):
        """Whether DuckDB lacks the row and its types too: no call goes from its types to one."""
        # No column here is a tensor. cells/test_similarity.py holds those rows to DuckDB.
        is_apart = row.group == "Tensors" or departures.times.is_tested_apart(row)
        if row.name in nested_terms.ROWS or row.name in nested_terms.MADE_APART:
            return True
        return (not row.in_duckdb or is_apart) and not self.seeds(row)

    def seeds(self, row):
        """Calls that the row takes, grouped by the number of operands and the result's family."""
        if row.name not in self._seeds:
            groups = defaultdict(list)
            for spelling, operands in self._candidates(row):
                term = terms.apply(spelling, operands)
                if self._is_usable(term, row):
                    groups[len(operands), term.family].append(term)
            self._seeds[row.name] = list(groups.values())
        return self._seeds[row.name]

    def _candidates(self, row):
        if not row.spellings:
            return
        if "cast" in row.spellings:
            yield from ((Cast(to), [x]) for to in CAST_TYPES for x in self.probes)
            return
        texts = literals.texts_for(row)[:4] or ["n"]
        probes = self.probes + [terms.literal(text) for text in texts]
        most = row.max_arguments if row.max_arguments <= MOST_OPERANDS else row.min_arguments + 3
        for count in range(row.min_arguments, most + 1):
            for first in itertools.product(probes, repeat=min(count, 2)):
                # Further operands repeat the first two, or are all the same literal.
                fills = [first, first[::-1], first[1:], *([x] for x in probes if x.is_literal)]
                for fill in fills if count > 2 else [()]:
                    yield row.spellings[0], [*first, *(list(fill) * count)][:count]

    def _replacement(self, old, texts, nested):
        if old.is_literal and texts and self.random.random() < 0.6:
            return self.random.choice(texts)
        if old.family == "duration" and self.random.random() < (0.7 if old.is_interval else 0.2):
            return self.random.choice(self.intervals)
        pools = [self.leaves, self.literals, texts, self.drawn if nested else []]
        pool = self.random.choices(pools, weights=[6, 2, 1, 6])[0]
        if self.random.random() < 0.7:
            pool = [term for term in pool if term.family == old.family]
        # A null would stay for good, as every type can stand beside it.
        if not pool or (types.is_null((new := self._one_of(pool)).type) and self._mostly()):
            return old
        return new

    def _one_of(self, pool):
        """As `choice`, but a further term in the pool changes it only by being chosen."""
        odd = self.random.getrandbits(32) | 1
        return min(pool, key=lambda term: zlib.crc32(term.sql.encode()) * odd % 2**32)

    def _mostly(self):
        return self.random.random() < 0.7

    def _respelled(self, term, row):
        if not isinstance(term.spelling, Cast):
            return self.random.choice(row.spellings)
        to = term.spelling.to if self._mostly() else self.random.choice(CAST_TYPES)
        return Cast(to, "CAST" if self._mostly() else "TRY_CAST")

    @staticmethod
    def _is_usable(term, *rows):
        is_flat = term is not None and (term.type in samples.FLAT or term.family in OPEN_FAMILIES)
        return is_flat and term.row in rows and departures.is_comparable(term)


def _kind(type):
    return family(type), zone_of(type) is not None


def _size(term):
    return sum(1 for part in term.walk() if part.operands)
