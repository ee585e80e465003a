"""How much input gtml takes. Each limit is far above real use, and docs/files.md lists them."""

from typing import NamedTuple

from gtml_cli.errors import InputError, KeyPath


class Limit(NamedTuple):
    most: int
    what: str
    cure: str

    def enforce(
        self, amount: float, file: str | None = None, line: int | None = None, key: KeyPath = ()
    ) -> None:
        if amount > self.most:
            raise InputError(f"more than {self.most:,} {self.what}; {self.cure}", file, line, key)


FILE_BYTES = Limit(2**31, "bytes in a file", "save a large matrix as .npy")
UNPACKED_BYTES = Limit(
    2**28, "bytes from a file that unpacks to over 100 times its size", "unpack it first"
)
SPEC_BYTES = Limit(2**25, "bytes in a spec", "keep the data in a file of its own")
MATRIX_CELLS = Limit(10**8, "cells in a matrix or table", "use a smaller one")
EXACT_CELLS = Limit(10**6, "cells in a game to solve exactly", "leave out --exact")
# The worst case is about the same for every shape with this many cells: a million vertices.
EQUILIBRIUM_CELLS = Limit(
    256, "cells in a general-sum game, such as 16 x 16 or 4 x 64", "leave some strategies out"
)
EQUILIBRIA = Limit(10**5, "extreme equilibria", "break some of the ties between payoffs")
MAX_ENTROPY_SIDE = Limit(
    5000, "players, or strategies a side, under max-entropy", "leave the weakest out"
)
GRID_POINTS = Limit(10**7, "points in a grid", "use fewer steps")
GRID_PARAMETERS = Limit(24, "parameters in a grid", "fix some of them")
ROUNDS = Limit(10**10, "rounds", "ask for fewer, or for a looser tolerance")
STARTS = Limit(10**6, "random starts", "ask for fewer")
EVALUATIONS = Limit(
    2 * 10**6, "evaluations of the fitnesses in continuous time", "ask for less time"
)
ANALYSED_TYPES = Limit(16, "types whose rest points are listed", "leave out --analyse")
ANALYSED_FORMULAS = Limit(
    12, "fitness formulas whose rest points are listed", "leave out --analyse"
)
CORNERS = Limit(10**6, "possible corners of continua of rest points", "pass --no-analyse")
BOOSTING_ROUNDS = Limit(10**6, "rounds of boosting", "ask for fewer, or for a larger edge")
TREE_DEPTH = Limit(30, "levels in a tree", "lower depth")
CLASSES = Limit(1000, "classes", "check that target names the column of labels")
TRAJECTORY_CELLS = Limit(2 * 10**7, "numbers in the trajectory", "lower --points, or use --trace")
BATCH_RUNS = Limit(10**6, "runs in a batch", "sweep fewer values")
JOBS = Limit(1000, "jobs on one machine", "ask for fewer, or use --scheduler")
YAML_DEPTH = Limit(30, "levels of nesting in a spec", "check its brackets and aliases")
YAML_ALIASED = Limit(10**5, "values repeated through YAML aliases", "keep the data in a file")
FORMULA_LENGTH = Limit(5000, "characters in a formula", "shorten it")
FORMULA_DEPTH = Limit(200, "levels of nesting in a formula", "simplify it")
DIGITS = Limit(1000, "digits in an exact number, powers included", "use a shorter one")
EXPONENT = Limit(400, "as the size of a number's exponent", "rescale the numbers")
# Differences of entries must stay finite too.
LARGEST_NUMBER = 1e307
