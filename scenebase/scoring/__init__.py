"""Graph matching and statistics. It needs no store; `pairing.score_graphs` is the way in."""
