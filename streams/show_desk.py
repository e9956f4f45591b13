"""What the operator's desk can ask of the show: its levels, a trigger by hand, and blackout."""

from streams.colours import hex_of
from streams.output_settings import DMX, Output
from streams.outputs.fader import Fader
from streams.outputs.show import Show
from streams.web.desk import Desk, Request


class Levels(Request):
    pass


class Fire(Request):
    name: str


class Blackout(Request):
    on: bool


def offer_show(desk: Desk, show: Show) -> None:
    async def levels(request: Levels) -> dict[str, object]:
        return {
            "blackout": show.blackout,
            "triggers": list(dict.fromkeys(trigger.name for trigger in show.triggers)),
            "outputs": [_state_of(fader) for fader in show.faders.values()],
        }

    async def fire(request: Fire) -> None:
        show.fire(request.name)

    async def blackout(request: Blackout) -> None:
        show.set_blackout(request.on)

    desk.offer(Levels, levels)
    desk.offer(Fire, fire)
    desk.offer(Blackout, blackout)


def _state_of(fader: Fader) -> dict[str, object]:
    output = fader.output
    return {
        "name": output.name or output.signal or output.trigger,
        "to": _route_of(output),
        "level": round(fader.envelope.level, 3),
        "colour": f"#{hex_of(fader.shares)}" if output.colours else None,
    }


def _route_of(output: Output) -> str:
    route = f"{output.protocol} {output.destination}"
    if output.protocol in DMX:
        return f"{route}, universe {output.dmx_universe}, channel {output.channel}"
    return f"{route} {output.osc_address}" if output.osc else route
