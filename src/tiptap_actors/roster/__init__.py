"""A roster holds many actors under one set of rules, with single calls, batches and snapshots."""
