"""FG-SSCD (Huang et al., 2016). Our copy has no formulas, so all are reconstructed."""
