"""Kubernetes pod placement, simulated. These five names are the whole public API."""

from scheduler_core.fleet.questions import explain, simulate
from scheduler_core.manifests.loader import load
from scheduler_core.manifests.problems import InputError
from scheduler_core.simulation.questions import deschedule

__all__ = ["InputError", "deschedule", "explain", "load", "simulate"]
