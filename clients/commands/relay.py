import argparse

from clients.options import config_of
from clients.terminal import PAGE, run_until_stopped, say
from listener.errors import InputError
from streams.mqtt.broker import Broker
from streams.mqtt.relay import Relay
from streams.web import server
from streams.web.access import Access


def run(options: argparse.Namespace) -> None:
    config = config_of(options)
    if config.mqtt is None:
        raise InputError("a relay needs a broker: give --mqtt mqtt://HOST:PORT")
    broker = Broker(config.mqtt)

    async def serve() -> None:
        relay = Relay(broker)
        async with server.listen(server.Site(relay, PAGE, Access(config)), config.host, config.port) as addresses:
            say(f"Relaying {broker.prefix} from {broker.name}, for watching only.")
            say(f"  Page       http://{addresses[0]}/\n  Websocket  ws://{addresses[0]}/ws\nCtrl-C stops.")
            await relay.run()

    run_until_stopped(serve())
