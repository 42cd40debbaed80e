"""Models that the papers compare with, and that the product does not use."""

from keyphrasekit.training.baselines.exhird_words import predict

__all__ = ["predict"]
