"""The what-if report: try every failure, explain what breaks, and prove the fix.

A *study* settles a scenario once, and plays each *trial* on a fork of that state. The *scene* at a
trial's end gives the matrix its *cells*, and the *diagnoses* read *findings* from it. A finding
suggests *remedies*, which are edits to the text. One is offered as a *fix* only after studies of
the edited text, over several seeds, no longer show the finding. `inquiry` cuts all that into jobs.
"""
