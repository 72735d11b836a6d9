"""The SQL of every plan, one named step to a file. `duckhui.plan` chains them."""
