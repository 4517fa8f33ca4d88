"""The benchmark scenes. Each is a function of a scale and a seeded random generator."""
