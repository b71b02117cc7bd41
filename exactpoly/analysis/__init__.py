"""The embedding framework at one size: Bayes risk, calibration, cells, links, regret and design."""
