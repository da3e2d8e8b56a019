"""The terms that a linear model chooses among."""

import itertools
from dataclasses import dataclass

import numpy as np

from livestock_weight.errors import UserError, unknown
from livestock_weight.regressors.examples import Examples, standardise
from livestock_weight.regressors.forms import Polynomial, multiply_out

MAX_TERMS = 500
DIRECTIONS = (("height",), ("width", "girth"), ("length",))

Product = tuple[int, ...]  # of these columns


@dataclass(frozen=True)
class Terms:
    powers: np.ndarray  # (T, F)
    origin: np.ndarray  # (F,) taken from the measurements before they are multiplied
    columns: np.ndarray  # (N, T) standardised
    centre: np.ndarray
    scale: np.ndarray

    @classmethod
    def named(cls, examples: Examples, terms: str) -> "Terms":
        """The measurements themselves, and with them:

        boxes: the UAV paper's for standing cattle, each area and volume from a height, a width and a length;
        pairs: its products of any two sizes, for lying cattle;
        plain: nothing more.
        """
        kinds = list(enumerate(examples.kinds))
        sides = [[column for column, kind in kinds if kind in direction] for direction in DIRECTIONS]
        boxes = (itertools.product(*chosen) for count in (2, 3) for chosen in itertools.combinations(sides, count))
        products = {
            "boxes": itertools.chain.from_iterable(boxes),
            "pairs": itertools.combinations([column for column, kind in kinds if kind != "other"], 2),
            "plain": (),
        }
        if terms not in products:
            raise unknown("model.terms", terms, products)
        return cls.of(examples, [*((column,) for column, _ in kinds), *products[terms]], np.zeros(len(kinds)))

    @classmethod
    def of(cls, examples: Examples, products: list[Product], origin: np.ndarray) -> "Terms":
        if len(products) > MAX_TERMS:
            raise UserError(
                f"These {len(origin)} measurements make more than {MAX_TERMS} terms.",
                "Name fewer as data.features, or use the default model.",
            )
        powers = np.array([np.bincount(product, minlength=len(origin)) for product in products])
        return cls(powers, origin, *standardise(multiply_out(examples.values - origin, powers)))

    def form(self, slopes: np.ndarray, weights: np.ndarray) -> Polynomial:
        """From the slopes of the standardised columns. Terms with none are left out."""
        slopes, used = slopes / self.scale, slopes != 0
        return Polynomial(self.powers[used], self.origin, slopes[used], np.array(weights.mean() - self.centre @ slopes))
