"""From text to a `Scenario`, and from edits back to text."""
