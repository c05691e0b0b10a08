"""Methods for the embeddings of a pretrained encoder, and the cascade that asks them when the terms are unsure."""
