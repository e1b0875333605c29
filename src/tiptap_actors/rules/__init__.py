"""This package turns a rule file into a model of the rules.

`reading` parses the text, `schema` checks each value, `merging` resolves kinds and defaults into
the records of `model`, and `fingerprint` hashes those.
"""
