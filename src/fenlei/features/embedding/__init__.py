"""Vectors of texts from a pretrained BERT or XLM-RoBERTa checkpoint."""
