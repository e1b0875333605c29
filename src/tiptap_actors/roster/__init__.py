"""Many actors under one set of rules: single calls, batches and snapshots."""
