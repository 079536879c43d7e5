"""Live rooms.

A room is its rows in the database (`store`). Each server process has one `Relay` for each room
in which it holds sockets. A change is written first, and then the room's Channels group is told
only its new version. The relays read what changed, and wake their sockets. They also look every
few seconds unasked, so a lost message or a restarted Redis delays a change but never loses it.

Followers get the text and a playhead, not frames: a run is a pure function of its text.
"""
