"""LaTeX formulas as syntax trees.

To use:     trees (parse, survey), nodes (every kind of node), printer, conditions (lists of
            assumptions), steps (a display's relations), reading (letters and doubts), errors
To tokens:  characters, scanner, tokens, braces, dirac; spellings has the tables of signs
To trees:   cursor and grammar are what a rule may call; parser climbs the precedences, and hands
            each kind of notation to the module of its name; recovery makes the unread nodes
"""
