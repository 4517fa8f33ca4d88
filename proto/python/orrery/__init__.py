"""A client for Orrery, the deterministic physics and AI server."""
