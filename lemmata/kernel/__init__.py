"""The trusted core: the only maker of proved and refuted formulas."""
