"""The SQL of every plan, a file for each stage. `duckhui.plan.steps` says how to read it."""
