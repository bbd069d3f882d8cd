"""Each kind of evidence: when it applies, what it weighs, and how it reads. Weights are bits, and add up."""
