"""The experiments of the paper (arXiv 2604.20972), on a team's own decisions."""
