"""One file for each tab. Each has a `build` that lays it out and wires it."""
