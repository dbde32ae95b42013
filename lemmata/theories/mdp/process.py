"""The values, occupancies and operators of one MDP, all from the resolvent of a policy's chain."""

from __future__ import annotations

from ...core import ONE, ZERO, Term, apply
from ...core.records import record
from .tables import Linear, Operator, Refused, Spaces, Table


@record
class Process:
    spaces: Spaces
    steps: Table
    """By state, action and next state."""
    rewards: Table
    """By state and action."""
    discount: Term

    def next_mean(self, values: Table) -> Table:
        total = self.spaces.total
        return Table("sa", lambda s, a: total("s", lambda t: self.steps.at(s, a, t) * values.at(t)))

    def under(self, policy: Table, table: Table) -> Table:
        total = self.spaces.total
        return Table("s", lambda s: total("a", lambda a: policy.at(s, a) * table.at(s, a)))

    def backed_up(self, values: Table) -> Table:
        later = self.next_mean(values)
        return Table("sa", lambda s, a: self.rewards.at(s, a) + self.discount * later.at(s, a))

    def best(self, table: Table) -> Table:
        return Table("s", lambda s: self.spaces.over("bigmax", "a", lambda a: table.at(s, a)))

    def chain(self, policy: Table) -> Linear:
        def of_states(s: Term, t: Term) -> Term:
            return self.spaces.total("a", lambda a: policy.at(s, a) * self.steps.at(s, a, t))

        def on(sorts: str) -> Table:
            if sorts == "sa":
                return Table("sasa", lambda s, a, t, b: self.steps.at(s, a, t) * policy.at(t, b))
            if sorts != "s":
                raise Refused("this matrix cannot act on that")
            return Table("ss", of_states)

        return Linear(on)

    def _resolvent(self, policy: Table, rate: Term) -> Term:
        chain = self.spaces.array(self.chain(policy).on("s"), "s")
        return (apply("identity", self.spaces.sizes["s"]) - rate * chain) ** -ONE

    def discounted(self, name: str, policy: Table, gain: Table, rate: Term) -> Table:
        """From each state, the sum over all times t of rate^t times the mean gain."""

        def bellman(own: Table) -> Term:
            later = self.under(policy, self.next_mean(own))
            return self.spaces.over(
                "forall", "s", lambda s: apply("eq", own.at(s), gain.at(s) + rate * later.at(s))
            )

        def whole() -> Term:
            return self._resolvent(policy, rate) * self.spaces.array(gain)

        return self.spaces.named(name, "s", whole, bellman)

    def visits(self, policy: Table, start: Table, rate: Term) -> Table:
        """Of each state, the sum over all times t of rate^t times the chance to be there."""
        chain = self.chain(policy).on("s")

        def flow(own: Table) -> Term:
            def at(t: Term) -> Term:
                inflow = self.spaces.total("s", lambda s: own.at(s) * chain.at(s, t))
                return apply("eq", own.at(t), start.at(t) + rate * inflow)

            return self.spaces.over("forall", "s", at)

        def whole() -> Term:
            return apply("transpose", self._resolvent(policy, rate)) * self.spaces.array(start)

        return self.spaces.named(rf"\operatorname{{visits}}^{{{policy.name}}}", "s", whole, flow)

    def values(self, policy: Table | None) -> Table:
        """Of a policy, or else the optimal ones."""
        if policy:
            gain = self.under(policy, self.rewards)
            return self.discounted(f"V^{{{policy.name}}}", policy, gain, self.discount)

        def whole() -> Term:
            arrays = self.spaces.array(self.steps, "s"), self.spaces.array(self.rewards)
            return apply("optimal_values", *arrays, self.discount)

        return self.spaces.named("V^*", "s", whole)

    def greedy(self, name: str, worth: Table) -> Table:
        """It takes the first of the best actions."""

        def is_first_best(s: Term, a: Term) -> Term:
            def loses(b: Term) -> Term:
                own, other = worth.at(s, a), worth.at(s, b)
                is_later = apply("and", apply("lt", a, b), apply("ge", own, other))
                return apply(
                    "indicator", apply("or", apply("eq", a, b), is_later, apply("gt", own, other))
                )

            return self.spaces.over("prod", "a", loses)

        return self.spaces.named(name, "sa", lambda: self.spaces.array(Table("sa", is_first_best)))

    def bellman(self, policy: Table | None) -> Operator:
        def chosen(table: Table) -> Table:
            return self.under(policy, table) if policy else self.best(table)

        def acts(table: Table) -> Table:
            if table.sorts not in ("s", "sa"):
                raise Refused(
                    "a Bellman operator acts on values of states, or of states and actions"
                )
            is_of_states = table.sorts == "s"
            return chosen(self.backed_up(table)) if is_of_states else self.backed_up(chosen(table))

        return Operator(acts)

    def standard(self, letter: str, policy: Table | None) -> Table | Linear | Operator | None:
        """What a letter means with a policy for its script, or else with a star."""
        if letter == "T":
            return self.bellman(policy)
        if letter in "PR" and policy:
            return self.chain(policy) if letter == "P" else self.under(policy, self.rewards)
        values = self.values(policy)
        worth = self.backed_up(values)
        advantage = Table("sa", lambda s, a: worth.at(s, a) - values.at(s))
        return {"V": values, "Q": worth, "A": advantage}.get(letter)


def distribution(spaces: Spaces, table: Table, is_positive: bool) -> list[Term]:
    """That the table is a law of its last argument, whatever the others are."""
    given, last = table.sorts[:-1], table.sorts[-1]

    def adds_up(*k: Term) -> Term:
        return apply("eq", spaces.total(last, lambda x: table.at(*k, x)), ONE)

    sign = "gt" if is_positive else "ge"
    signs = spaces.over("forall", table.sorts, lambda *k: apply(sign, table.at(*k), ZERO))
    return [signs, spaces.over("forall", given, adds_up)]
