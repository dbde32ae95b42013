"""What a document's last step may and may not rest on. `¶` ends a line, `@` starts a directive."""

import pytest

from .test_documents import results_of, verdicts

FOLLOWS = [
    r"\[ a_n = n^2, \quad n \ge 1 \] ¶ @claim ¶ \[ a_{n+1} - a_n = 2n + 1 \]",
    r"@claim ¶ \[ |xy| = xy, \quad x > 0 \text{ and } y > 0 \]",
    r"@given ¶ \[ x_i > 0 \] ¶ @claim ¶ \[ \sum_{i=1}^n x_i > 0 \]",
    r"@claim ¶ \[ \frac{\cancel{a} b}{\cancel{a}} = b \]",
    r"@claim ¶ \[ \underbrace{(a+b)^2}_{\text{square}} = a^2 + 2ab + b^2 \]",
    (
        r"@assume a > 0 ¶ @claim ¶ \begin{align} a x + b &= 0 \\ \implies a x &= -b \\ "
        r"\implies x &= -b/a \end{align}"
    ),
    r"@claim ¶ \[ x > 1 \implies x^2 > x \implies x^3 > x^2 \]",
    r"@claim ¶ \[ x^2 = 4 \implies x = \pm 2 \]",
    r"@claim ¶ \[ x^2 = 4 \implies x = 2 \text{ or } x = -2 \]",
    (
        r"@assume X \in \mathbb{R}^{n \times d}, y \in \mathbb{R}^n, w \in \mathbb{R}^d ¶ \[ "
        r"L(w) = \frac12 \|Xw - y\|^2 \] ¶ @claim ¶ \[ \nabla_w L(w) = X^\top (Xw - y) \]"
    ),
    (
        r"@assume X \in \mathbb{R}^{n \times d}, y \in \mathbb{R}^n, w \in \mathbb{R}^d ¶ \[ "
        r"L(w) = \frac12 \|Xw - y\|^2 \] ¶ @claim ¶ \[ \nabla L = X^\top (Xw - y) \]"
    ),
    (
        r"@assume X \in \mathbb{R}^{n \times d}, y \in \mathbb{R}^n, w \in \mathbb{R}^d ¶ \[ L "
        r"= \frac12 \|Xw - y\|^2 \] ¶ @claim ¶ \[ \frac{\partial L}{\partial w} = X^\top (Xw - "
        r"y) \]"
    ),
    (
        r"@assume X \in \mathbb{R}^{n \times d}, y \in \mathbb{R}^n, w \in \mathbb{R}^d ¶ "
        r"@claim ¶ \[ X^\top (Xw - y) = 0 \implies w = (X^\top X)^{-1} X^\top y \]"
    ),
    (
        r"\[ L(a,b) = \sum_{i=1}^n (y_i - a - b x_i)^2 \] ¶ @claim ¶ \[ \frac{\partial "
        r"L}{\partial b} = -2 \sum_{i=1}^n x_i (y_i - a - b x_i) \]"
    ),
    (
        r"\[ \bar{x} = \frac1n \sum_{i=1}^n x_i \] ¶ @claim ¶ \[ \sum_{i=1}^n (x_i - \bar x)^2 "
        r"= \sum_{i=1}^n x_i^2 - n \bar{x}^2 \]"
    ),
    (
        r"@assume p, q densities ¶ @claim ¶ \[ \log p(x) \ge \mathbb{E}_{q(z|x)}[\log p(x,z) - "
        r"\log q(z|x)] \]"
    ),
    (
        r"@assume p, q densities ¶ @claim ¶ \[ \log \int q(z) \frac{p(x,z)}{q(z)} dz \ge \int "
        r"q(z) \log \frac{p(x,z)}{q(z)} dz \]"
    ),
    (
        r"@assume p, q densities ¶ \[ \mathcal{L}(q) = \mathbb{E}_{q(z)}[\log p(x,z)] - "
        r"\mathbb{E}_{q(z)}[\log q(z)] \] ¶ @claim ¶ \[ \log p(x) = \mathcal{L}(q) + "
        r"\mathrm{KL}(q(z) \| p(z|x)) \]"
    ),
    (
        r"@assume p, q densities ¶ \[ \mathcal{L}(\theta, \phi; x) = "
        r"\mathbb{E}_{q_\phi(z|x)}[\log p_\theta(x,z) - \log q_\phi(z|x)] \] ¶ @claim ¶ \[ "
        r"\log p_\theta(x) = \mathcal{L}(\theta, \phi; x) + D_{KL}(q_\phi(z|x) \| "
        r"p_\theta(z|x)) \]"
    ),
    (
        r"@assume p, q densities ¶ \[ \mathrm{ELBO} = \mathbb{E}_{q(z)}[\log p(x,z)] + H(q) \] "
        r"¶ @claim ¶ \[ \log p(x) \ge \mathrm{ELBO} \]"
    ),
    r"@assume p density ¶ @claim ¶ \[ p(\theta | D) \propto p(D | \theta) p(\theta) \]",
    (
        r"@assume p density ¶ @given ¶ \[ p(x,y|z) = p(x|z) p(y|z) \] ¶ @claim ¶ \[ p(x|y,z) = "
        r"p(x|z) \]"
    ),
    r"@assume p density ¶ @given ¶ \[ p(x,y) = p(x) p(y) \] ¶ @claim ¶ \[ p(x|y) = p(x) \]",
    (
        r"@assume p, q densities ¶ @given ¶ \[ q(z) = p(z|x) \] ¶ @claim ¶ \[ \mathrm{KL}(q(z) "
        r"\| p(z|x)) = 0 \]"
    ),
    (
        r"@assume p, q densities ¶ @given ¶ \[ q(z_1, z_2) = q(z_1) q(z_2) \] ¶ @claim ¶ \[ "
        r"\mathbb{E}_{q(z_1,z_2)}[\log q(z_1,z_2)] = \mathbb{E}_{q(z_1)}[\log q(z_1)] + "
        r"\mathbb{E}_{q(z_2)}[\log q(z_2)] \]"
    ),
    (
        r"@assume p, q densities, \beta > 0 ¶ @claim ¶ \[ \beta \mathrm{KL}(q(z) \| p(z)) \ge "
        r"0 \]"
    ),
    (
        r"@assume X \sim \mathcal{N}(\mu, \sigma^2) ¶ @claim ¶ \[ \mathbb{E}[X^2] = \mu^2 + "
        r"\sigma^2 \]"
    ),
    r"@given ¶ \[ x_{t+1} = a x_t + b \] ¶ @claim ¶ \[ x_{t+2} = a^2 x_t + ab + b \]",
    r"@given ¶ \[ a^2 + b^2 = 1 \] ¶ @claim ¶ \[ (a+b)^2 = 1 + 2ab \]",
    r"@assume f(x) := x^2, g(x) := 2x ¶ @claim ¶ \[ f'(x) = g(x) \]",
    r"@assume f(x) := x^2, g(x) := 2x ¶ @assume f(x) := x^3 ¶ @claim ¶ \[ f(2) = 8 \]",
    r"@assume p density ¶ @claim ¶ \[ H(X) \ge 0 \]",
    r"@assume p density ¶ @claim ¶ \[ H(X|Y) \le H(X) \]",
    r"For $x > 0$, we have ¶ @claim ¶ \[ |x| = x \]",
    r"@claim ¶ \[ |x| = x \] for all $x > 0$.",
    (
        r"\begin{lemma} Let $x > 0$. \end{lemma} \begin{proof} ¶ @claim ¶ \[ |x| = x \] "
        r"\end{proof}"
    ),
    r"\[ f(x) = x^2, \quad x > 0 \] ¶ @claim ¶ \[ f(2) = 4 \]",
    r"\[ f(x) = \log x, \quad x > 0 \] ¶ @claim ¶ \[ f'(x) = 1/x \]",
    r"@given ¶ \[ w_i = 1/n \] ¶ @claim ¶ \[ \sum_{i=1}^n w_i = 1 \]",
    (
        r"@assume p density ¶ @given ¶ \[ p(x|y,z) = p(x|z) \] ¶ @claim ¶ \[ p(x,y,z) = p(x|z) "
        r"p(y|z) p(z) \]"
    ),
    r"@assume p density ¶ @given ¶ \[ p(x,y) = p(x) p(y) \] ¶ @claim ¶ \[ I(X;Y) = 0 \]",
    (
        r"@assume p density ¶ @given ¶ \[ p(x,y,z) = p(x) p(y|x) p(z|y) \] ¶ @claim ¶ \[ "
        r"I(X;Z) \le I(X;Y) \]"
    ),
    (
        r"@assume q density ¶ @given ¶ \[ q(x_2 | x_1, x_0) = q(x_2 | x_1) \] ¶ @claim ¶ \[ "
        r"q(x_1 | x_2, x_0) = \frac{q(x_2|x_1) q(x_1|x_0)}{q(x_2|x_0)} \]"
    ),
    r"\[ \int_\Omega (x+1)^2 p(x) \, dx = \int_\Omega (x^2 + 2x + 1) p(x) \, dx \]",
    r"\[ \mathbb{E}[(X - \mu)^2] = \mathbb{E}[X^2 - 2 \mu X + \mu^2] \]",
    r"\[ P(A \cap B) - (1 - P(A \cup B)) = P(A \cap B) + P(A \cup B) - 1 \]",
    r"\[ -\frac12 (x^T A x - 2 b^T x) = b^T x - \frac12 x^T A x \]",
    (
        r"\[ \log \left( c \exp\left[-\frac12 x^T A x\right] \right) = \log c - \frac12 x^T A "
        r"x \]"
    ),
]

DOES_NOT_FOLLOW = [
    r"For $x > 0$, \[ a = b \] Also ¶ @claim ¶ \[ |x| = x \]",
    r"\[ a = b \] for $x > 0$. Also ¶ @claim ¶ \[ |x| = x \]",
    r"\[ a = b \] for $x > 0$, and so ¶ @claim ¶ \[ |x| = x \]",
    r"\[ Y \mid X = Z \sim N(0, 1) \] ¶ @claim ¶ \[ \mathbb{E}[Z] = 0 \]",
    r"\[ a_n = n^2, \quad n \ge 2 \] ¶ @claim ¶ \[ a_1 = 1 \]",
    r"@given ¶ \[ x_k > 0 \quad \text{for some } k \] ¶ @claim ¶ \[ x_j > 0 \]",
    r"@claim ¶ \[ x_j > 0 \quad \text{if } x_i > 0 \]",
    r"@assume p density ¶ @claim ¶ \[ p(x) > c \implies p(x') > c \]",
    r"@claim ¶ \[ e^x > 0, \quad e^x > 1 \]",
    r"@claim ¶ \[ a + b = b + a \quad \text{so} \quad a > 0 \]",
    r"@claim ¶ \[ x_i > 0 \implies x_j > 0 \]",
    r"@claim ¶ \[ f(x) > 0 \implies f(x+1) > 0 \]",
    r"@claim ¶ \[ x_i = 0 \implies x_{i+1} = 0 \]",
    r"\[ x_i = 0 \implies x_{i+1} = 0 \]",
    r"@given ¶ \[ f'(a) = 0 \] ¶ @claim ¶ \[ f'(b) = 0 \]",
    r"@given ¶ \[ f(a) = 0 \] ¶ @claim ¶ \[ f(b) = 0 \]",
    r"@given ¶ \[ f(x_0) = 0 \] ¶ @claim ¶ \[ f(x_1) = 0 \]",
    r"\[ f(a) = 0 \] ¶ @claim ¶ \[ f(b) = 0 \]",
    r"\[ f(x^*) = 0 \] ¶ @claim ¶ \[ f(y) = 0 \]",
    r"\[ f(x_0) = y_0 \] ¶ @claim ¶ \[ f(x_1) = y_0 \]",
    r"Let $f(a) = b$. ¶ @claim ¶ \[ f(c) = b \]",
    r"\[ x_n = 1 \] ¶ @claim ¶ \[ x_{n-1} = 1 \]",
    r"@given ¶ \[ x_N = 0 \] ¶ @claim ¶ \[ x_1 = 0 \]",
    r"@given ¶ \[ x_n = 0 \] ¶ @claim ¶ \[ \sum_{i=1}^n x_i = 0 \]",
    r"@given ¶ \[ x > 0 \implies y > 0 \] ¶ @claim ¶ \[ |y| = y \]",
    r"@given ¶ \[ x > 0 \quad \text{or} \quad y > 0 \] ¶ @claim ¶ \[ |y| = y \]",
    r"@given ¶ \[ y = 1 \quad \text{if } x > 0 \] ¶ @claim ¶ \[ y^2 = 1 \]",
    r"@given ¶ \[ y > 1 \quad \text{if } x > 0 \] ¶ @claim ¶ \[ |y| = y \]",
    r"@given ¶ \[ y > 1 \quad \text{if } x > 0 \] ¶ @claim ¶ \[ |x| = x \]",
    r"@given ¶ \[ f(x) = x, \quad x > 0 \] ¶ @claim ¶ \[ f(-1) = -1 \]",
    r"\[ f(x) = x, \quad x \in [0,1] \] ¶ @claim ¶ \[ f(2) = 2 \]",
    r"\[ f(x) = x, \quad x > 0 \] ¶ @claim ¶ \[ |x| = x \]",
    r"\[ x^2 = 4 \quad \text{or} \quad y = 1 \] ¶ @claim ¶ \[ y^2 = 1 \]",
    r"\[ x = 2 \implies y = 1 \] ¶ @claim ¶ \[ x^2 = 4 \]",
    r"Suppose for contradiction that \[ x = 2 \] ¶ @claim ¶ \[ x^2 = 4 \]",
    r"If \[ x = 2 \] we are done. Otherwise, ¶ @claim ¶ \[ x^2 = 4 \]",
    (
        r"\begin{lemma} Let $x > 0$. Then it is fine. \end{lemma} \begin{lemma} For all real "
        r"$x$, ¶ @claim ¶ \[ |x| = x \] \end{lemma}"
    ),
    r"Let $x > 0$. Blah. Now let $x \in \mathbb{R}$. ¶ @claim ¶ \[ |x| = x \]",
    r"Let $x > 0$. Blah. For any $x < 0$, ¶ @claim ¶ \[ |x| = x \]",
    r"\begin{example} Let $x = 2$. \end{example} In general ¶ @claim ¶ \[ x^2 = 2x \]",
    r"@assume x > 0, x < 0 ¶ @claim ¶ \[ x = 1 \]",
    r"@claim ¶ \[ x = 1, \quad x = 2 \implies 1 = 2 \]",
    (
        r"@claim ¶ \[ (a+b)^2 = a^2 + b^2, \quad a = 0 \implies b^2 = b \cdot b \] ¶ @claim ¶ "
        r"\[ a = 0 \]"
    ),
    r"@claim ¶ \[ e^x > 0, \quad x^2 > 1 \]",
    (
        r"@claim ¶ \begin{align} (a+b)^2 &= a^2 + 2ab + b^2 & (a-b)^2 &= a^2 + 2ab + b^2 "
        r"\end{align}"
    ),
    r"@claim ¶ \begin{align} (a+b)^2 &= a^2 + 2ab + b^2 \\ &\quad + 1 \end{align}",
    (
        r"@claim ¶ \begin{align} (a+b)^2 &= a^2 + 2ab + b^2 \\ &\quad \text{(const)} + 1 "
        r"\end{align}"
    ),
    r"@claim ¶ \[ a + b = \cancel{c} + a + b \]",
    r"@claim ¶ \[ \frac{d}{dx} y^2 = 3 y \frac{dy}{dx} \]",
    r"\[ \frac{d}{dx} y^2 = 3 y \frac{dy}{dx} \]",
    r"Let $u = 3x$. \[ \frac{d}{dx} (u y) = 3 y \frac{dy}{dx} + 3y \]",
    (
        r"@claim ¶ \[ \frac{\partial L}{\partial w} = \frac{\partial L}{\partial z} + "
        r"\frac{\partial z}{\partial w} \]"
    ),
    r"@assume p density ¶ @claim ¶ \[ p(x) \le 1 \]",
    r"@assume p density ¶ @claim ¶ \[ \int p(x)^2 dx \le 1 \]",
    r"@assume p density ¶ @claim ¶ \[ -\int p(x) \log p(x) dx \ge 0 \]",
    r"@assume p density ¶ @claim ¶ \[ H(X) \le \log 3 \]",
    r"@assume p density ¶ @claim ¶ \[ H(X) \le 2 \]",
    r"@assume p density ¶ @claim ¶ \[ \sum_x p(x)^2 \ge 1/4 \]",
    r"@assume x > 0 ¶ @assume x < 0 ¶ @claim ¶ \[ |x| = x \]",
    (
        r"@claim ¶ \[ S = \sum_{i=1}^n i = n(n+1)/2 \] ¶ @claim ¶ \[ \pi = 3 = 1 + 2 \] ¶ "
        r"@claim ¶ \[ \pi = 3 \]"
    ),
    r"@assume p density ¶ @given ¶ \[ p(x,y) = p(x) p(y) \] ¶ @claim ¶ \[ p(x) = p(y) \]",
    (
        r"@assume p density ¶ @given ¶ \[ p(x,y|z) = p(x|z) p(y|z) \] ¶ @claim ¶ \[ p(x,y) = "
        r"p(x) p(y) \]"
    ),
    r"\[ \mathrm{tr}(ABC) = \mathrm{tr}(BAC) \]",
    r"\[ \det(AB + C) = \det(BA + C) \]",
    r"\[ (AB)^\top = (BA)^\top \]",
    r"\[ A^\top B + C = B A^\top + C \]",
    r"\[ \|Ax\| = \|xA\| \]",
    r"\[ (a b^\top) w = w (a b^\top) \]",
    r"\[ \Theta(n) - \Theta(n) + 1 = 1 + 0 \]",
    r"Let $x = 2$. \[ \int_\Omega x^2 dx = \int_\Omega 2x dx \]",
    r"Let $x > 0$. \[ \int_\Omega |x| dx = \int_\Omega x dx \]",
    r"Let $x = 2$. Let $y = 2x$. \[ \int_\Omega y^2 dx = \int_\Omega 4y dx \]",
    r"\[ \sum_{i=1}^n g^{-1}(x_i) = n g^{-1}(x_i) \]",
    r"\[ \sum_{i=1}^n \int_\Omega f_i = n \int_\Omega f_i \]",
    r"\[ \frac{d}{dx} g^{-1}(x) + 1 = 1 + 0 \]",
    r"\[ \int_0^1 g^{-1}(x) dx = g^{-1}(x) \]",
    r"\[ \mathrm{rank}(AB) = \mathrm{rank}(BA) \]",
    r"\[ e^{AB} A^T = e^{BA} A^T \]",
    r"\[ \sum_{i \in S} i^2 = \sum_{i \in S} (-1) \]",
    r"\[ \sum_{e \in S} \log e = \sum_{e \in S} 1 \]",
]

IS_FALSE = [
    r"@claim ¶ \[ x^2 \ge 0, \quad x > 0 \] ¶ @claim ¶ \[ x > 0 \]",
    r"@assume p density ¶ @claim ¶ \[ p(\theta | D) \propto p(D | \theta) \]",
    r"\[ f(x) = \log x, \quad x > 0 \] ¶ @claim ¶ \[ f'(x) = 2/x \]",
    r"\[ f(x) = \log x, \quad x > 0 \] \[ f'(x) = 2/x \]",
    (
        r"@assume p density ¶ @given ¶ \[ p(x,y|z) = p(x|z) p(y|z) \] ¶ @claim ¶ \[ p(x|y) = "
        r"p(x) \]"
    ),
    (
        r"@assume p density ¶ @given ¶ \[ p(x,y) = p(x) p(y) \] ¶ @claim ¶ \[ p(x,y|z) = "
        r"p(x|z) p(y|z) \]"
    ),
    (
        r"@assume p density ¶ @given ¶ \[ p(x,y,z) = p(x) p(y|x) p(z|y) \] ¶ @claim ¶ \[ "
        r"I(X;Z) \ge I(X;Y) \]"
    ),
    r"@assume p density ¶ @claim ¶ \[ \mathbb{E}_{p(x)}[f(x)] = \int f(x) p(x|z) dx \]",
    r"\[ \int_\Omega (x+1)^2 p(x) \, dx = \int_\Omega (x^2 - 2x + 1) p(x) \, dx \]",
    r"\[ \mathbb{E}[(X - \mu)^2] = \mathbb{E}[X^2 - \mu X + \mu^2] \]",
    r"\[ 2(P(A \cap B) - \|x\|^2) = 2P(A \cap B) + 2\|x\|^2 \]",
]

MAY_BE_TRUE = [
    r"Let $m = a - b$. \[ E\{ x[k] \cdot x[k - m] \} = E\{ x[k + m] \cdot x[k] \} \]",
    r"\[ E\{ x[k] \cdot x[k - m] \} = E\{ x[k + m] \cdot x[k] \} \]",
    r"\[ \frac{2t \mathrm{d} t + \mathrm{d} t^2}{\mathrm{d} t} = 2t + \mathrm{d} t \]",
    r"\[ E\{ x[k] \cdot x[k - m] \} = E\{ x[k] \cdot x[k + m] \} \]",
    r"@claim ¶ \[ x^2 = 4 \implies x = 2, -2 \]",
    r"@claim ¶ \[ x = 2 \Leftarrow 2x = 4 \]",
    r"@claim ¶ \[ \frac{d}{dx} y^2 = 2 y \frac{dy}{dx} \]",
    (
        r"@assume p density ¶ @claim ¶ \[ \int_{-\infty}^{\infty} p(x) e^{-x^2} / p(x) dx = "
        r"\sqrt{\pi} \]"
    ),
    r"@assume p density, X \perp Y ¶ @claim ¶ \[ p(x,y) = p(x)p(y) \]",
    r"@assume p density ¶ @assume x \perp y ¶ @claim ¶ \[ p(x,y) = p(x)p(y) \]",
    r"@assume p density ¶ @claim ¶ \[ p(x_{1:T}) = p(x_{1:T-1}) p(x_T | x_{1:T-1}) \]",
    r"@assume p density ¶ @claim ¶ \[ \int p(x) dx = \int p(y) dy \]",
    r"@assume p density ¶ @claim ¶ \[ \int x p(x) dx = \int y p(y) dy \]",
    r"@assume p density ¶ @claim ¶ \[ \mathbb{E}_{p(x)}[f(x)] = \int f(u) p(u) du \]",
    r"@assume p density ¶ @claim ¶ \[ p(x | \theta) p(\theta) = p(x ; \theta) p(\theta) \]",
    r"@assume p density ¶ @claim ¶ \[ p(x | \theta) = p_\theta(x) \]",
    r"@assume p density ¶ \[ p(x) = e^{-x} \] ¶ @claim ¶ \[ \log p(x) = -x \]",
    r"\[ y = 2x \] ¶ \[ z = y + 1 \] Now let $y = 3x$. ¶ @claim ¶ \[ z = 2x + 1 \]",
    r"\[ \arg\min_w (2w + 2) = \arg\min_w (w + 1) \]",
    r"\[ \mathrm{Var}(X - Y) = \mathrm{Var}(Y - X) \]",
    r"\[ \mathrm{Var}(X + 1) = \mathrm{Var}(X + 2) \]",
    (
        r"\[ \int_{-\infty}^\infty \int_\Omega g(x + 1) \, dy\, dx = \int_{-\infty}^\infty "
        r"\int_\Omega g(x - 1) \, dy\, dx \]"
    ),
]

ONE_SLIP = [
    (
        r"@assume a > 0 ¶ @claim ¶ \begin{align} a x + b &= 0 \\ \implies a x &= b \\ \implies "
        r"x &= b/a \end{align}"
    ),
    r"@claim ¶ \[ e = 1 + 2 = 3 \]",
    r"@claim ¶ \[ \Gamma(n) = n! = n (n-1)! \]",
    r"\[ f(x) = x^2 \] ¶ @claim ¶ \[ f(x) = 2x + x = 3x \]",
    r"@claim ¶ \[ x + 1 = y \implies x = y + 1 \implies 2x = 2y - 2 \]",
]


@pytest.fixture
def judged(tmp_path):
    def run(text):
        path = tmp_path / "a.tex"
        path.write_text(text.replace(" ¶ ", "\n").replace("@", "% audit: "), encoding="utf-8")
        return verdicts(results_of(path)).split()

    return run


@pytest.mark.parametrize("text", FOLLOWS)
def test_what_follows_holds(judged, text):
    assert judged(text)[-1] == "holds"


@pytest.mark.parametrize("text", DOES_NOT_FOLLOW)
def test_what_does_not_follow_never_holds(judged, text):
    assert judged(text)[-1] != "holds"


@pytest.mark.parametrize("text", IS_FALSE)
def test_what_is_false_is_found(judged, text):
    assert judged(text)[-1] == ("refuted" if "@claim" in text else "suspect")


@pytest.mark.parametrize("text", MAY_BE_TRUE)
def test_what_may_be_true_is_never_blamed(judged, text):
    assert not {"refuted", "suspect"} & set(judged(text))


@pytest.mark.parametrize("text", ONE_SLIP)
def test_the_step_after_a_slip_holds(judged, text):
    assert judged(text)[-2:] == ["refuted", "holds"]
