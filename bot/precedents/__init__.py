"""The team's earlier decisions on similar text. Retrieval only: nothing is trained or kept."""
