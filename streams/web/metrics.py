"""Prometheus metrics, read only when they are asked for."""

from collections.abc import Iterator

from prometheus_client import CollectorRegistry, ProcessCollector, generate_latest
from prometheus_client.core import CounterMetricFamily, GaugeMetricFamily, Metric
from prometheus_client.registry import Collector

from streams.web.backend import Backend


class Metrics(Collector):
    def __init__(self, backend: Backend) -> None:
        self._backend, self._registry = backend, CollectorRegistry()
        self._registry.register(self)
        ProcessCollector(registry=self._registry)

    def collect(self) -> Iterator[Metric]:
        backend = self._backend
        yield GaugeMetricFamily("listener_up", "1 while the pipeline runs", backend.fault() is None)
        yield GaugeMetricFamily("listener_subscribers", "Open websocket connections", backend.hub.subscribers)
        yield CounterMetricFamily(
            "listener_dropped_writes", "Writes that slow subscribers missed", backend.hub.dropped_writes
        )
        for name, count in backend.counts.items():
            yield CounterMetricFamily(f"listener_{name}", f"The number of {name} since the start", count)
        parts = GaugeMetricFamily(
            "listener_source_ok", "1 while an input, an output or the recording works", labels=["source"]
        )
        for status in backend.hello(False).statuses if backend.fault() is None else ():
            parts.add_metric([status.source], status.ok)
        yield parts

    def text(self) -> bytes:
        return generate_latest(self._registry)
