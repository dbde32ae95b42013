"""The characters that LaTeX commands stand for."""

from __future__ import annotations

import unicodedata
from functools import cache


def _table(entries: str) -> dict[str, str]:
    words = entries.split()
    return {f"\\{name}": glyph for name, glyph in zip(words[::2], words[1::2], strict=True)}


LETTERS = _table("""
    alpha α beta β gamma γ delta δ epsilon ϵ varepsilon ε zeta ζ eta η theta θ vartheta ϑ iota ι
    kappa κ varkappa ϰ lambda λ mu μ nu ν xi ξ omicron ο pi π varpi ϖ rho ρ varrho ϱ sigma σ
    varsigma ς tau τ upsilon υ phi ϕ varphi φ chi χ psi ψ omega ω ell ℓ hbar ℏ imath ı jmath ȷ
""")
UPRIGHT = _table("""
    Gamma Γ Delta Δ Theta Θ Lambda Λ Xi Ξ Pi Π Sigma Σ Upsilon Υ Phi Φ Psi Ψ Omega Ω infty ∞
    partial ∂ nabla ∇ top ⊤ bot ⊥ intercal ⊺ dagger † emptyset ∅ varnothing ∅ aleph ℵ Re ℜ Im ℑ
    dots … ldots … dotsc … cdots ⋯ dotsb ⋯ vdots ⋮ ddots ⋱ prime ′ forall ∀ exists ∃ neg ¬ lnot ¬
    square □ Box □ triangle △ angle ∠ % % # # $ $ _ _ & &
""")
OPERATORS = _table("""
    le ≤ leq ≤ leqslant ⩽ ge ≥ geq ≥ geqslant ⩾ ne ≠ neq ≠ lt < gt > ll ≪ gg ≫ lesssim ≲ gtrsim ≳
    approx ≈ sim ∼ simeq ≃ cong ≅ equiv ≡ propto ∝ asymp ≍ doteq ≐ triangleq ≜ coloneqq ≔
    coloneq ≔ eqqcolon ≕ succ ≻ succeq ⪰ prec ≺ preceq ⪯ perp ⟂ parallel ∥ mid ∣ nmid ∤ in ∈
    notin ∉ ni ∋ subset ⊂ subseteq ⊆ supset ⊃ supseteq ⊇ cup ∪ cap ∩ setminus ∖ backslash ∖
    pm ± mp ∓ cdot ⋅ times × div ÷ ast ∗ star ⋆ circ ∘ bullet ∙ odot ⊙ otimes ⊗ oplus ⊕ land ∧
    wedge ∧ lor ∨ vee ∨ colon : to → rightarrow → longrightarrow ⟶ leftarrow ← gets ← mapsto ↦
    uparrow ↑ downarrow ↓ leftrightarrow ↔ Rightarrow ⇒ Longrightarrow ⟹ implies ⟹ Leftarrow ⇐
    impliedby ⟸ iff ⟺ Leftrightarrow ⇔ Longleftrightarrow ⟺ therefore ∴ bmod mod mod mod
""")
FENCES = {c: c for c in "()[]|/"} | _table("""
    { { } } lbrace { rbrace } lbrack [ rbrack ] langle ⟨ rangle ⟩ lfloor ⌊ rfloor ⌋ lceil ⌈
    rceil ⌉ | ‖ Vert ‖ lVert ‖ rVert ‖ vert | lvert | rvert |
""")
BIG_OPERATORS = _table("sum ∑ prod ∏ coprod ∐ bigcup ⋃ bigcap ⋂ bigoplus ⨁ bigotimes ⨂")
INTEGRALS = _table("int ∫ iint ∬ iiint ∭ oint ∮")
ACCENTS = _table("""
    hat ˆ widehat ˆ tilde ˜ widetilde ˜ bar ¯ overline ‾ dot ˙ ddot ¨ vec → check ˇ breve ˘
    overbrace ⏞ overrightarrow →
""")
UNDER_ACCENTS = _table("underline _ underbrace ⏟")
SPACES = _table(", .17 : .22 > .22 ; .28 ! 0 quad 1 qquad 2 enspace .5") | {"\\ ": ".3", "~": ".3"}
FONTS = _table("""
    mathbf BOLD bf BOLD boldsymbol BOLD-ITALIC bm BOLD-ITALIC pmb BOLD-ITALIC mathbb DOUBLE-STRUCK
    mathbbm DOUBLE-STRUCK mathds DOUBLE-STRUCK mathcal SCRIPT cal SCRIPT mathscr SCRIPT
    mathfrak FRAKTUR mathsf SANS-SERIF mathtt MONOSPACE mathit ITALIC mathrm ROMAN rm ROMAN
""")


@cache
def styled(character: str, font: str) -> str:
    """Browsers ignore `mathvariant`, so a font is chosen by Unicode's mathematical alphabets."""
    name = unicodedata.name(character, "")
    for word in ("LATIN ", "GREEK ", "LETTER ", "LUNATE "):
        name = name.replace(word, "")
    font = font.replace("BOLD-ITALIC", "BOLD" if character.isdigit() else "BOLD ITALIC")
    # A few letters, such as ℝ, were in Unicode earlier and lack the prefix.
    for candidate in (f"MATHEMATICAL {font} {name}", f"{font} {name}"):
        try:
            return unicodedata.lookup(candidate)
        except KeyError:
            continue
    return character
