"""Results to MLflow. Nothing outside this package imports it."""
