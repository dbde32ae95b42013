"""Correct library functions against their textbook formulas, and against slips planted in those.

Each function has only the range that its documentation states, and default settings. Those of
PyTorch and JAX are left out unless the library is installed. Names as arguments select rows.
"""

import random
import statistics
import sys
import time
from collections import Counter
from dataclasses import replace
from importlib.util import find_spec

import numpy as np
from scipy import linalg, signal, special, stats
from scipy.spatial import distance
from sklearn import metrics, preprocessing

from lemmata import crosscheck
from lemmata.core import Settings
from lemmata.core.latex import to_latex
from lemmata.explain import edits

SLIPS = 3
X, UV = r"x \in \mathbb{R}^n", r"u, v \in \mathbb{R}^n"
PQ = r"p, q \in \mathbb{R}^n, p_i > 0, q_i > 0, \sum_i p_i = 1, \sum_i q_i = 1"
K, WINDOW = r"k \in \mathbb{N}", r"n, M \in \mathbb{N}, M \ge 2, n \le M - 1"
A = r"A \in \mathbb{R}^{m \times n}"


def window(name):
    return lambda n, M: signal.get_window(name, M, fftbins=False)[n]


def of_pairs(metric):
    return lambda u, v: metric([u], [v])[0, 0]


ROWS = {
    "cauchy.pdf": (stats.cauchy.pdf, r"\frac{1}{\pi (1 + x^2)}"),
    "cauchy.cdf": (stats.cauchy.cdf, r"\frac{1}{2} + \frac{\arctan x}{\pi}"),
    "laplace.logpdf": (stats.laplace.logpdf, r"-|x| - \log 2"),
    "logistic.pdf": (stats.logistic.pdf, r"\frac{e^{-x}}{(1 + e^{-x})^2}"),
    "gumbel_r.cdf": (stats.gumbel_r.cdf, r"\exp(-e^{-x})"),
    "rayleigh.pdf": (stats.rayleigh.pdf, r"x e^{-x^2/2}", r"x \ge 0"),
    "maxwell.pdf": (stats.maxwell.pdf, r"\sqrt{2/\pi} x^2 e^{-x^2/2}", r"x \ge 0"),
    "lognorm.pdf": (
        stats.lognorm.pdf,
        r"\frac{1}{s x \sqrt{2\pi}} e^{-\frac{\log^2 x}{2 s^2}}",
        "x, s > 0",
    ),
    "weibull_min.cdf": (stats.weibull_min.cdf, r"1 - \exp(-x^c)", "x, c > 0"),
    "lomax.pdf": (stats.lomax.pdf, r"\frac{c}{(1 + x)^{c + 1}}", "x, c > 0"),
    "chi2.pdf": (stats.chi2.pdf, r"\frac{x^{k/2 - 1} e^{-x/2}}{2^{k/2} \Gamma(k/2)}", "x, k > 0"),
    "t.pdf": (
        stats.t.pdf,
        r"\frac{\Gamma((\nu+1)/2)}{\sqrt{\pi \nu} \Gamma(\nu/2)} (1 + x^2/\nu)^{-(\nu+1)/2}",
        r"\nu > 0",
    ),
    "beta.pdf": (
        stats.beta.pdf,
        r"\frac{\Gamma(a+b) x^{a-1} (1-x)^{b-1}}{\Gamma(a) \Gamma(b)}",
        "0 < x < 1, a > 0, b > 0",
    ),
    "invgamma.logpdf": (stats.invgamma.logpdf, r"-(a+1) \log x - \log\Gamma(a) - 1/x", "x, a > 0"),
    "norm.sf": (stats.norm.sf, r"\frac{1}{2} \operatorname{erfc}(x / \sqrt{2})"),
    "expon.ppf": (stats.expon.ppf, r"-\log(1 - q)", "0 < q < 1"),
    "binom.pmf": (
        stats.binom.pmf,
        r"\binom{n}{k} p^k (1-p)^{n-k}",
        r"k, n \in \mathbb{N}, k \le n, 0 < p < 1",
    ),
    "geom.cdf": (stats.geom.cdf, "1 - (1-p)^k", K, r"k \ge 1, 0 < p < 1"),
    "poisson.logpmf": (stats.poisson.logpmf, r"k \log\mu - \mu - \log(k!)", K, r"\mu > 0"),
    "gmean": (stats.gmean, r"\exp(\frac1n \sum_{i=1}^n \log x_i)", X, "x_i > 0"),
    "hmean": (stats.hmean, r"\frac{n}{\sum_{i=1}^n 1/x_i}", X, "x_i > 0"),
    "sem": (stats.sem, r"\sqrt{\frac{\sum_{i=1}^n (x_i - \bar{x})^2}{n (n-1)}}", X, r"n \ge 2"),
    "entropy": (lambda p, q: stats.entropy(p, q), r"\sum_i p_i \log(p_i / q_i)", PQ),
    "betaln": (special.betaln, r"\log\frac{\Gamma(a) \Gamma(b)}{\Gamma(a+b)}", "a, b > 0"),
    "rgamma": (special.rgamma, r"1 / \Gamma(z)", "z > 0"),
    "erfcx": (special.erfcx, r"e^{x^2} \operatorname{erfc}(x)"),
    "log_ndtr": (special.log_ndtr, r"\log(\operatorname{erfc}(-x / \sqrt{2}) / 2)"),
    "i0e": (special.i0e, r"e^{-|x|} I_0(x)"),
    "k1": (special.k1, "K_1(x)", "x > 0"),
    "cosm1": (special.cosm1, r"\cos x - 1"),
    "powm1": (special.powm1, "x^y - 1", "x > 0"),
    "inv_boxcox": (special.inv_boxcox, r"(1 + \lambda y)^{1/\lambda}", r"1 + \lambda y > 0"),
    "pseudo_huber": (
        special.pseudo_huber,
        r"\delta^2 (\sqrt{1 + (r/\delta)^2} - 1)",
        r"\delta > 0",
    ),
    "log_softmax": (special.log_softmax, r"y_i = x_i - \log \sum_j e^{x_j}", X),
    "comb": (special.comb, r"\frac{N!}{k! (N-k)!}", r"N, k \in \mathbb{N}, k \le N"),
    "canberra": (distance.canberra, r"\sum_i \frac{|u_i - v_i|}{|u_i| + |v_i|}", UV),
    "braycurtis": (distance.braycurtis, r"\frac{\sum_i |u_i - v_i|}{\sum_i |u_i + v_i|}", UV),
    "chebyshev": (distance.chebyshev, r"\max_i |u_i - v_i|", UV),
    "jensenshannon": (
        distance.jensenshannon,
        r"\sqrt{\frac12 \sum_i (p_i \log\frac{2 p_i}{p_i + q_i}"
        r" + q_i \log\frac{2 q_i}{p_i + q_i})}",
        PQ,
    ),
    "hamming window": (window("hamming"), r"0.54 - 0.46 \cos\frac{2\pi n}{M-1}", WINDOW),
    "cosine window": (window("cosine"), r"\sin\frac{\pi (n + 1/2)}{M}", WINDOW),
    "mean_squared_error": (
        lambda u, v: metrics.mean_squared_error(u, v),
        r"\frac1n \sum_i (u_i - v_i)^2",
        UV,
    ),
    "mean_poisson_deviance": (
        lambda u, v: metrics.mean_poisson_deviance(u, v),
        r"\frac2n \sum_i (u_i \log(u_i / v_i) - u_i + v_i)",
        UV,
        "u_i > 0, v_i > 0",
    ),
    "r2_score": (
        lambda u, v: metrics.r2_score(u, v),
        r"1 - \frac{\sum_i (u_i - v_i)^2}{\sum_i (u_i - \bar{u})^2}",
        UV,
        r"n \ge 2",
    ),
    "euclidean_distances": (of_pairs(metrics.euclidean_distances), r"\|u - v\|", UV),
    "laplacian_kernel": (
        of_pairs(metrics.pairwise.laplacian_kernel),
        r"\exp(-\|u - v\|_1 / n)",
        UV,
    ),
    "normalize": (lambda x: preprocessing.normalize([x])[0], r"x / \|x\|", X),
    "np.sinc": (np.sinc, r"\frac{\sin(\pi x)}{\pi x}"),
    "np.logaddexp2": (np.logaddexp2, r"\log_2(2^x + 2^y)"),
    "np.average": (
        lambda x, w: np.average(x, weights=w),
        r"\frac{\sum_i w_i x_i}{\sum_i w_i}",
        X,
        "w_i > 0",
    ),
    "np.trapezoid": (
        np.trapezoid,
        r"\sum_{i=1}^{n-1} (y_i + y_{i+1}) / 2",
        r"y \in \mathbb{R}^n, n \ge 2",
    ),
    "np.cumprod": (np.cumprod, r"y_i = \prod_{j=1}^i x_j", X),
    "linalg.norm": (linalg.norm, r"\sqrt{\sum_i \sum_j A_{ij}^2}", A),
}
if find_spec("torch"):
    import torch
    from torch.nn import functional

    ROWS |= {
        "torch gelu": (functional.gelu, r"\frac{x}{2} (1 + \operatorname{erf}(x / \sqrt{2}))"),
        "torch mish": (functional.mish, r"x \tanh(\log(1 + e^x))"),
        "torch Softplus": (torch.nn.Softplus(), r"\frac{1}{\beta} \log(1 + e^{\beta x})"),
        "torch xlogy": (torch.special.xlogy, r"x \log y", "y > 0"),
        "torch bce": (
            functional.binary_cross_entropy_with_logits,
            r"\ell(x, y) = y \log(1 + e^{-x}) + (1 - y) \log(1 + e^x)",
            r"0 \le y \le 1",
        ),
        "torch layer_norm": (
            lambda x: functional.layer_norm(x, x.shape),
            r"\frac{x - \mathrm{E}[x]}{\sqrt{\mathrm{Var}[x] + 10^{-5}}}",
            X,
        ),
    }
if find_spec("jax"):
    import jax

    ROWS |= {
        "jax log_sigmoid": (jax.nn.log_sigmoid, r"-\log(1 + e^{-x})"),
        "jax soft_sign": (jax.nn.soft_sign, r"\frac{x}{1 + |x|}"),
        "jax gammaln": (jax.scipy.special.gammaln, r"\log\Gamma(x)", "x > 0"),
        "jax softmax": (jax.nn.softmax, r"y_i = \frac{e^{x_i}}{\sum_j e^{x_j}}", X),
    }


def slips(check, rng):
    """The check with one small edit each. Some leave a formula with no value, which is `open`."""
    (equation,) = check.equations
    (claim,) = equation.claims
    body = check.subject(Settings()).formula.outputs[0].body
    statement = claim.statement.with_args((claim.statement.args[0], body))
    kinds = (edits.sign_edits, edits.constant_edits, edits.factor_edits, edits.power_edits)
    sites = [site for site in edits.sites(statement, written=False) if site.path[0] == 1]
    found = [edit for site in sites for kind in kinds for edit in kind(site)]
    for edit in rng.sample(found, min(SLIPS, len(found))):
        edited = replace(claim, statement=edit.applied(statement), readings=(), guesses=())
        yield replace(check, equations=[replace(equation, claims=(edited,))]), edited


def main(names):
    verdicts, seconds, slipped_verdicts = [], {False: [], True: []}, Counter()
    for name, (function, formula, *assume) in ROWS.items():
        if names and name not in names:
            continue
        start = time.process_time()
        check = crosscheck(name, formula, function, assume=assume)
        (result,) = check.run(Settings()) if hasattr(check, "run") else [check]
        spent = time.process_time() - start
        verdicts.append(result.verdict)
        seconds[any(r"\mathbb{R}^" in text for text in assume)].append(spent)
        print(f"{name}: {result.verdict}, {result.points:,} points, {spent:.2f} s")
        if result.reason:
            print(f"  {result.reason}", result.counterexample or "")
        for slipped, claim in slips(check, random.Random(name)) if result.verdict != "open" else ():
            (found,) = slipped.run(Settings())
            is_caught = found.details.get("fault") == "wrong formula"
            slipped_verdicts["wrong formula" if is_caught else found.verdict] += 1
            if not is_caught:
                print(f"  slip {found.verdict}: {to_latex(claim.statement.args[1])}")
    print("functions:", dict(Counter(verdicts)))
    print("slips:", dict(slipped_verdicts))
    for inputs, spent in zip(("numbers", "vectors"), seconds.values(), strict=True):
        print(f"median on {inputs}: {statistics.median(spent or [0]):.2f} s")


if __name__ == "__main__":
    main(sys.argv[1:])
