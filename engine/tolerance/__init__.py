"""The ε-graph and its tolerance classes. One enumerator serves every measure and view."""
