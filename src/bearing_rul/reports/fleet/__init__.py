"""The fleet report: what a maintenance planner needs to know about each bearing."""
