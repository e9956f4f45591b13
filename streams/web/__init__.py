"""One port for the page, the health check and the websocket."""
