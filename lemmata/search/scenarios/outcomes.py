"""A finite probability space: independent lopsided coins, some of them tossed in order of time."""

from __future__ import annotations

from collections.abc import Hashable, Iterable
from math import prod

import numpy as np

from ...core.records import record
from .batch import Array, Batch

MAX_OUTCOMES = 64
_WEIGHTS = (1 / 256, 1 / 64, 1 / 16, 1 / 4, 0.5, 1, 1, 1, 1, 1, 1, 1, 2, 3, 4, 16, 64)


@record
class Coin:
    sides: int
    level: int | None = None
    """The time from which its result is known."""
    law: Hashable = None
    """Coins with one key here have the same odds. None for a fair coin."""


class NewCoin(Exception):
    """The space has grown, so the evaluation must start again."""


class Space:
    def __init__(self, batch: Batch, coins: dict[Hashable, Coin]) -> None:
        self.batch, self.coins = batch, coins
        self.size = prod(coin.sides for coin in coins.values())
        self.digits: dict[Hashable, Array] = {}
        self.odds: dict[Hashable, Array] = {}
        self.weights = batch.number(1)
        stride = 1
        for key, coin in coins.items():
            self.digits[key] = np.arange(self.size) // stride % coin.sides
            stride *= coin.sides
            shape = (coin.sides, 1, 1)
            odds = (
                batch.lifted(np.ones((1, *shape)))
                if coin.law is None
                else batch.draw(("odds", coin.law), _WEIGHTS, shape)
            )
            self.odds[key] = odds / odds.sum(axis=1, keepdims=True)
        self.weigh()

    def weigh(self) -> None:
        self.weights = self.batch.number(1)
        for key, odds in self.odds.items():
            self.weights = self.weights * odds[:, self.digits[key]]

    def same_on(self, coins: Iterable[Hashable]) -> Array:
        """A partition: which pairs of outcomes agree on these coins."""
        same = np.ones((1, self.size, self.size), dtype=bool)
        for key in coins:
            same = same & (self.digits[key][:, None] == self.digits[key])
        return same

    def until(self, level: int) -> list[Hashable]:
        return [
            k for k, coin in self.coins.items() if coin.level is not None and coin.level <= level
        ]

    def same_value(self, values: Array) -> Array:
        flat = values.reshape(*values.shape[:2], -1)
        return self.batch.is_zero(flat[:, :, None] - flat[:, None]).all(axis=-1) & self.same_on(())

    def fixed_on(self, values: Array, partition: Array) -> Array:
        """Each outcome takes the value of the first in its cell."""
        first = partition.argmax(axis=-1)[:, :, None, None]
        return values if values.shape[1] == 1 else np.take_along_axis(values, first, axis=1)

    def mean(self, values: Array, partition: Array | None = None) -> Array:
        if values.shape[1] == 1:
            return values
        weighted = values * self.weights
        if partition is None:
            return weighted.sum(axis=1, keepdims=True)
        totals = self.within(weighted.reshape(*weighted.shape[:2], -1), partition)
        means = totals / self.within(self.weights[..., 0], partition)
        means = means.reshape(*means.shape[:2], *weighted.shape[2:])
        return self.fixed_on(means, partition)  # rounding must not tell a cell's outcomes apart

    def within(self, values: Array, partition: Array) -> Array:
        """The sums over each outcome's cell."""
        return partition.astype(int).astype(values.dtype) @ values

    def require_independent(self, one: Array, other: Array, given: Array) -> None:
        weights = self.weights[..., 0]
        one, other = one & given, other & given
        joint = self.within(weights * other.astype(int).astype(weights.dtype), one)
        apart = self.within(weights, one) * self.within(weights, other).swapaxes(1, 2)
        self.batch.require_equal(joint * self.within(weights, given), apart, where=given)
