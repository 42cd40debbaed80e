"""The learners of the ensemble: each ranks the phrases that stand in a document."""
