"""From text to vectors: the model's files, the encoder and the hub's index. Nothing here holds the truth."""
