"""Integration and modularity: how blocks of marks vary together, or apart."""
