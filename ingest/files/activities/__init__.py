"""Workouts in FIT, TCX and GPX files, and the exports of Strava and Garmin, which hold such files."""
