"""The database backend: Django's own, but quick to recover from a restart of the server."""

from typing import Any

from django.db.backends.postgresql import base
from psycopg import OperationalError


class DatabaseWrapper(base.DatabaseWrapper):
    def get_new_connection(self, conn_params: dict[str, Any]) -> Any:
        """The pool's own check would find the dead connections singly, with growing pauses."""
        pool: Any = self.pool
        connection = super().get_new_connection(conn_params)
        if pool:
            try:
                pool.check_connection(connection)
            except OperationalError:
                pool.putconn(connection)
                pool.check()
                return super().get_new_connection(conn_params)
        return connection
