"""Pretrained models. Their runtime is imported only when one is used."""
