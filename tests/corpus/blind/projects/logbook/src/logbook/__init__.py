"""Read, filter and summarise service logs."""
