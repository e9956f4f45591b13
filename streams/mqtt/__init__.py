"""An MQTT broker as input, output and relay."""
