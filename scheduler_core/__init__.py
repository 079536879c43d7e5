"""Kubernetes pod placement, simulated. These six names are the whole public API."""

from scheduler_core.analysis.whatif.inquiry import check
from scheduler_core.fleet.questions import explain, simulate
from scheduler_core.manifests.loader import load
from scheduler_core.manifests.problems import InputError
from scheduler_core.simulation.questions import deschedule

__all__ = ["InputError", "check", "deschedule", "explain", "load", "simulate"]
