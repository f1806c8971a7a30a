"""The one place where users' YAML files and tables are read."""
