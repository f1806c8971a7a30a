"""Items made from a YAML file of templates and word lists."""
