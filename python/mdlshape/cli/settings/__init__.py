"""The TOML file with which a run is repeated. Its keys are the options of the command, whatever they are."""
