"""The soak test: a daemon under long, rough use on loopback."""
