"""PageRank, link text and near-duplicates."""
