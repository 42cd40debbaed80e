"""Encoders and decoders on CTranslate2, with torch as the reference and for GPUs."""
