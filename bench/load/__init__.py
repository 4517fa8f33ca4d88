"""The load benchmark: many clients and many matches on loopback."""
