"""The Django project. Its public faces are the command line and the HTTP routes."""
