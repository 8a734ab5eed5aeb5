"""What the dashboard and the terminal say of units: their rows, their timelines, and figures over many."""
