"""Decision curves: net benefit at each risk."""
