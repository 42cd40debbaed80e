"""Making models: generators, encoders, ensembles, banks and rankers."""
