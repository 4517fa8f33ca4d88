"""A client for Orrery, the deterministic physics and AI server."""

from orrery.client import Client, RefusedError
from orrery.packed import Decoder, MalformedError, Map

__all__ = ["Client", "Decoder", "MalformedError", "Map", "RefusedError"]
