"""What texts mean: the model worker, vectors, neighbours, keywords and motifs."""
