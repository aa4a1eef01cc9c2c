"""What the store keeps for timetable jobs."""
