"""Creates and deletes objects in the API server."""

from tests.conformance.recorder.control_plane import ControlPlane, Json

CLUSTER_SCOPED = {"Namespace", "Node", "CSINode", "PersistentVolume"}
CLUSTER_SCOPED |= {"PriorityClass", "RuntimeClass", "StorageClass"}


def reference(item: Json) -> str:
    return f"{item['metadata'].get('namespace', 'default')}/{item['metadata']['name']}"


def collection(item: Json) -> str:
    kind, version = item["kind"], item["apiVersion"]
    root = "/api/v1" if version == "v1" else f"/apis/{version}"
    if kind not in CLUSTER_SCOPED:
        root += f"/namespaces/{item['metadata'].get('namespace', 'default')}"
    return f"{root}/{kind.lower()}{'es' if kind.endswith('s') else 's'}"


def address(item: Json) -> str:
    return f"{collection(item)}/{item['metadata']['name']}"


def create(plane: ControlPlane, item: Json) -> str:
    """Store an object, its status and deletion mark included; return its resource version."""
    stored = plane.call("POST", collection(item), item)
    if "status" in item and item["kind"] != "Node":
        stored = plane.call("PATCH", address(item) + "/status", {"status": item["status"]})
    if "deletionTimestamp" in item["metadata"]:
        stored = plane.call("DELETE", address(item))  # with no kubelet, it terminates for ever
    return str(stored["metadata"]["resourceVersion"])


def delete(plane: ControlPlane, item: Json) -> None:
    stored = plane.call("DELETE", address(item), {"gracePeriodSeconds": 0})
    if item["kind"] == "Namespace":
        plane.call("PUT", address(item) + "/finalize", {**stored, "spec": {"finalizers": []}})
