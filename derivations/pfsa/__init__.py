"""A translated excerpt of "Causality Networks": probabilistic automata and causal dependence."""
