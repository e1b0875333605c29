"""From a rule file to the kernel: reading, schema, merging, model, tables."""
