"""Each kind of model under the one scoring contract."""
