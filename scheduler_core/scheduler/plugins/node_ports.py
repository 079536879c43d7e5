"""A host port serves one pod."""

from collections.abc import Iterator

from scheduler_core.cluster.pods import ANY_ADDRESS, HostPort, PodShape
from scheduler_core.cluster.state import Cluster
from scheduler_core.scheduler.framework import Check, Finding, Occupied, Plugin


class PortTaken(Occupied):
    reason = "node(s) didn't have free ports for the requested pod ports"
    rule = ("containers",)

    def __init__(self, cluster: Cluster, port: HostPort) -> None:
        super().__init__(cluster, cluster.tallies.marked(port))
        self.port = port

    def finding(self, slot: int) -> Finding:
        port = f"{self.port.number}/{self.port.protocol}"
        return Finding(f"port {port} taken", f"{self.occupant(slot)} has the host port {port}")


class NodePorts(Plugin):
    def checks(self, shape: PodShape) -> Iterator[Check]:
        for port in shape.host_ports:
            rivals = [None] if port.address == ANY_ADDRESS else [port.address, ANY_ADDRESS]
            for address in rivals:
                yield PortTaken(self.cluster, port._replace(address=address))
